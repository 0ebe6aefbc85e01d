"""A line for each validation, under a progress bar."""

from typing import Any

from tqdm import tqdm
from transformers import TrainerCallback, TrainerState


def describe_validation(metrics: dict[str, float]) -> str:
    return (
        f"{metrics['eval_sentence_accuracy']:.1%} exact, WER {metrics['eval_wer']:.3f}, "
        f"score {metrics['eval_score']:.4f}, loss {metrics['eval_loss']:.3f}"
    )


class Progress(TrainerCallback):
    def __init__(self, show_bar: bool) -> None:
        self._show_bar = show_bar
        self._bar = tqdm(disable=True)

    def on_train_begin(self, args: Any, state: TrainerState, *_: Any, **__: Any) -> None:
        if self._show_bar and state.is_world_process_zero:
            self._bar = tqdm(total=state.max_steps, initial=state.global_step, unit=" steps", leave=False)

    def on_step_end(self, *_: Any, **__: Any) -> None:
        self._bar.update()

    def on_log(self, args: Any, state: TrainerState, control: Any, logs: Any = None, **_: Any) -> None:
        if "loss" in logs:
            self._bar.set_postfix(loss=logs["loss"])
        if "eval_score" in logs and state.is_world_process_zero:
            when = (
                f"step {state.global_step:,} of {state.max_steps:,}" if state.global_step else "at the start"
            )
            with tqdm.external_write_mode():
                print(f"{when}: {describe_validation(logs)}", flush=True)

    def on_train_end(self, *_: Any, **__: Any) -> None:
        self._bar.close()
