"""The forms in which a formula is handed over."""

from contextlib import suppress
from importlib import import_module
from typing import Any

from glyphwise.latex.parsing import MAX_CHARACTERS, LatexError

# Each but the first is a module here with `write_<format>(latex, inline)`, imported when it is asked for.
FORMATS = ("latex", "markdown", "mathml", "typst")


def convert(latex: str, format: str, *, inline: bool = False) -> str:
    r"""Return a formula on one line, for a paragraph of its own or, with `inline`, for running text.

    The format `latex` returns its input. LaTeX that cannot be converted raises `LatexError`.

    Example:
        >>> convert(r"\frac{a}{b}\leq x^{2}", "typst")
        '$ frac(a, b) <= x^2 $'
    """
    if format not in FORMATS:
        raise LatexError(f"the format is {format!r}; choose one of {', '.join(FORMATS)}")
    if len(latex) > MAX_CHARACTERS:
        raise LatexError(f"the formula has {len(latex):,} characters, and the limit is {MAX_CHARACTERS:,}")
    if format == "latex":
        return latex
    return getattr(import_module(f"glyphwise.latex.{format}"), f"write_{format}")(latex, inline)


def add_format(reading: Any, format: str, *, inline: bool = False) -> Any:
    """Return a copy of a `Reading` in which it and its alternatives have a key named `format`.

    If the reading cannot be converted this raises `LatexError`. An alternative that cannot is left out.
    """
    added = {**reading, format: convert(reading["latex"], format, inline=inline)}
    if "alternatives" in reading:
        added["alternatives"] = []
        for alternative in reading["alternatives"]:
            with suppress(LatexError):
                added["alternatives"].append(add_format(alternative, format, inline=inline))
    return added
