"""Results on standard output; problems and a progress bar on standard error."""

import sys
import time
from collections.abc import Iterable, Iterator
from typing import Any, TextIO, TypeVar

Item = TypeVar("Item")

_BAR_DELAY_SECONDS = 1.0


def one_line(text: str) -> str:
    """Escape line breaks and terminal codes, which a file's name may hold."""
    return "".join(char if char.isprintable() else char.encode("unicode_escape").decode() for char in text)


class Console:
    def __init__(self) -> None:
        self._bar: Any = None

    def track(self, items: Iterable[Item], total: int) -> Iterator[Item]:
        """Yield `items`, with a progress bar on a terminal once the run proves long."""
        show_at = time.monotonic() + _BAR_DELAY_SECONDS if sys.stderr.isatty() else float("inf")
        try:
            for done, item in enumerate(items, 1):
                yield item
                if self._bar is not None:
                    self._bar.update()
                elif done < total and time.monotonic() > show_at:
                    from tqdm import tqdm

                    self._bar = tqdm(total=total, initial=done, unit=" pictures", leave=False)
        finally:
            if self._bar is not None:
                self._bar.close()
                self._bar = None

    def result(self, line: str) -> None:
        self._print(line, sys.stdout)

    def problem(self, item: object, cause: object) -> None:
        self._print(one_line(f"glyphwise: {item}: {cause}"), sys.stderr)

    def _print(self, line: str, stream: TextIO) -> None:
        if self._bar is not None and stream.isatty():
            self._bar.write(line, stream)
        else:
            print(line, file=stream, flush=True)
