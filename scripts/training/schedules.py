"""The learning rate and the teacher-forcing ratio, as functions of the step alone."""

import math

_CYCLE_DECAY = 0.8
_FALLING_SHARE = 0.7


def warm_up(step: int, cycle_steps: int, warmup_ratio: float) -> float:
    """Return the share of the peak rate, which rises from 0 over the start of the first cycle and stays."""
    warmup_steps = int(warmup_ratio * cycle_steps)
    return step / warmup_steps if step < warmup_steps else 1.0


def cosine_cycles(step: int, cycle_steps: int, warmup_ratio: float) -> float:
    """Return the share of the peak rate. Each cycle warms up, falls to 0 and is lower than the one before."""
    cycle, step = divmod(step, cycle_steps)
    warmup_steps = int(warmup_ratio * cycle_steps)
    fallen = max(step - warmup_steps, 0) / (cycle_steps - warmup_steps)
    return (
        _CYCLE_DECAY**cycle * warm_up(step, cycle_steps, warmup_ratio) * (1 + math.cos(math.pi * fallen)) / 2
    )


def trapezoid(step: int, cycle_steps: int, warmup_ratio: float) -> float:
    """Return the share of the peak rate, which warms up, stays, and falls to 0 over a cycle's last 70%."""
    step %= cycle_steps
    return min(warm_up(step, cycle_steps, warmup_ratio), (1 - step / cycle_steps) / _FALLING_SHARE)


def forcing_ratio(step: int, steps: int, highest: float, lowest: float) -> float:
    """Return the chance that a batch sees the true previous tokens: an arctangent, less its first tenth."""
    x = min(-5 + 10 * (step + steps // 10) / max(steps - 1, 1), 5)
    return lowest + (highest - lowest) * (math.atan(5) - math.atan(x)) / (2 * math.atan(5))
