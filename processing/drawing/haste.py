"""What haste does to a pen's lines, which are rows of (x0, y0, x1, y1, shade, width)."""

import numpy as np

from glyphwise.processing.drawing.dice import Dice

_LONGEST_TRAIL = 0.9  # In symbols.


def with_trails(lines: np.ndarray, is_in_order: np.ndarray, pixels: float, dice: Dice) -> np.ndarray:
    """Let the pen drag, thinner and paler, some of the way from the end of a stroke to the next one."""
    ends, jumps = lines[:-1, 2:4], lines[1:, :2] - lines[:-1, 2:4]
    length, (roll, reach) = np.hypot(*jumps.T), dice.arrays.random((2, len(ends)))
    drags = (
        is_in_order[:-1] & (length > 1) & (length < _LONGEST_TRAIL * pixels) & (roll < 0.5 * dice.random())
    )
    tips = ends + jumps * np.minimum(0.15 + 1.2 * reach**2, 1)[:, None]
    trails = np.hstack([ends, tips, lines[:-1, 4:] * (0.7, 0.6)], dtype=np.float32)
    return np.vstack([lines, trails[drags]])


def with_pressure(lines: np.ndarray, pixels: float, dice: Dice) -> np.ndarray:
    """Let the line swell and fade within each symbol."""
    waves = dice.arrays.normal(0, 5 / pixels, (2, 3))
    pressure = np.sin(lines[:, :2] @ waves + dice.uniform(0, 6)).mean(1) * dice.uniform(0.1, 0.7)
    lines[:, 4] *= np.minimum(1 + 0.7 * pressure, 1)
    lines[:, 5] *= 1 + pressure
    return lines


def with_strays(lines: np.ndarray, pixels: float, dice: Dice) -> np.ndarray:
    """Add a dot where the pen rested, or a long stroke that crosses the formula."""
    x, y = dice.choice(lines)[:2] + dice.arrays.normal(0, 0.4 * pixels, 2)
    if dice.chance(0.6):
        stray = x, y, x + dice.around_zero(3), y + dice.around_zero(3), dice.uniform(90, 200), 0.7
    else:
        across, down = dice.uniform(1.5, 3.5) * pixels, dice.uniform(-1, 0.3) * pixels
        stray = x - across, y - down, x + across, y + down, dice.uniform(70, 170), 0.7
    return np.vstack([lines, stray], dtype=np.float32)
