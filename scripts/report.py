"""`glyphwise read --report`: one HTML file with each picture beside its reading, least sure first."""

import base64
import hashlib
import io
import math
import os
import tempfile
from collections.abc import Iterator, Sequence
from html import escape
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from glyphwise.ink.errors import PictureError
from glyphwise.ink.parts import bounds
from glyphwise.ink.pdf import PdfRegion
from glyphwise.ink.pictures import Picture, load_grey
from glyphwise.latex.parsing import LatexError
from glyphwise.reading.results import Doubt, Reading
from glyphwise.scripts.console import one_line
from glyphwise.scripts.preview import preview
from glyphwise.scripts.replacing import replacing

THUMBNAIL_SIZE = (960, 200)
GROUP_SIZE = 200  # A browser lays out only the groups that are open, which keeps a long report quick.
_SURE, _LIKELY = 0.9, 0.5
_FAILED = -1.0  # Sorts before every score.


class _Row(NamedTuple):
    score: float
    html: str


class Report:
    """Collects results with `add`, which keeps only a thumbnail of each picture, until `write`."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._path = Path(os.path.realpath(path))  # Replace a link's target, not the link.
        self._rows: list[_Row] = []
        if self._path.is_dir():
            raise ValueError(f"{path}: this is a folder; name the report's file, such as report.html")
        # In `--report *.png`, the first picture stands where the report's name was forgotten.
        if self._path.suffix.lower() not in (".html", ".htm"):
            raise ValueError(f"{path}: the report's name must end in .html")
        try:
            tempfile.TemporaryFile(dir=self._path.parent).close()
        except OSError as error:
            raise OSError(f"{path}: cannot write the report: {str(error.strerror).lower()}") from error

    def add(self, name: str, picture: Picture | PictureError, result: Reading | PictureError) -> None:
        if isinstance(result, PictureError):
            score, badge = _FAILED, '<span class="score low">Failed</span>'
            body = f'<p class="problem">{escape(one_line(str(result)))}</p>'
        else:
            score, badge, body = result["score"], _badge(result["score"]), _reading(result)
        html = (
            f"<article><header>{badge}<h2>{escape(one_line(name))}</h2></header>"
            f'<div class="picture">{_thumbnail(picture)}</div><div class="reading">{body}</div></article>\n'
        )
        self._rows.append(_Row(score, html))

    def write(self) -> None:
        with replacing(self._path) as draft, draft.open("w", encoding="utf-8", newline="\n") as file:
            file.writelines(_page(sorted(self._rows, key=lambda row: row.score)))


def _page(rows: Sequence[_Row]) -> Iterator[str]:
    style = "".join(
        (files("glyphwise.scripts") / name).read_text("utf-8") for name in ("theme.css", "report.css")
    )
    digest = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
    policy = (
        f"default-src 'none'; img-src data:; style-src 'sha256-{digest}'; base-uri 'none'; form-action 'none'"
    )
    yield (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>glyphwise report</title><style>{style}</style></head>\n"
        f'<body><header class="masthead"><h1>glyphwise report</h1><p>{_summary(rows)}</p></header><main>\n'
    )
    if len(rows) <= GROUP_SIZE:
        yield from (row.html for row in rows)
    else:
        for start in range(0, len(rows), GROUP_SIZE):
            group = rows[start : start + GROUP_SIZE]
            span = " to ".join(dict.fromkeys(_percent(row.score) for row in (group[0], group[-1])))
            title = f"{start + 1:,}–{start + len(group):,} <span>{span}</span>"
            yield f"<details{'' if start else ' open'}><summary>{title}</summary>\n"
            yield from (row.html for row in group)
            yield "</details>\n"
    yield "</main></body></html>\n"


def _summary(rows: Sequence[_Row]) -> str:
    failed, sure = sum(row.score == _FAILED for row in rows), sum(row.score >= _SURE for row in rows)
    return (
        f"{len(rows):,} picture{'s' * (len(rows) != 1)}, least sure first: {failed:,} failed, "
        f"{len(rows) - failed - sure:,} under {_SURE:.0%}, {sure:,} at {_SURE:.0%} or more. "
        "A score is the probability that the whole formula is right."
    )


def _percent(score: float) -> str:
    """Round down, so that 100% and the bands' edges are never claimed falsely."""
    return "failed" if score == _FAILED else f"{math.floor(score * 100 + 1e-9)}%"


def _badge(score: float) -> str:
    band = "high" if score >= _SURE else "middle" if score >= _LIKELY else "low"
    return f'<span class="score {band}">{_percent(score)}</span>'


def _reading(reading: Reading) -> str:
    if not reading["latex"]:
        return '<p class="note">No formula was found.</p>'
    html = f"{_formula(reading['latex'])}<code>{_marked(reading['latex'], reading.get('doubts', []))}</code>"
    if reading.get("truncated"):
        html += '<p class="problem">The reading was cut short.</p>'
    if numbers := reading.get("equation_numbers"):
        html += f'<p class="note">Left out as equation numbers: {escape(", ".join(numbers))}</p>'
    others = "".join(
        f"<li>{_badge(other['score'])}<div>{_formula(other['latex'])}<code>{escape(other['latex'])}</code></div></li>"
        for other in reading.get("alternatives", [])
    )
    return html + (f'<ul aria-label="Alternatives">{others}</ul>' if others else "")


def _formula(latex: str) -> str:
    try:
        return f'<div class="formula">{preview(latex)}</div>'
    except LatexError as error:
        return f'<p class="note">Not rendered: {escape(str(error))}</p>'


def _marked(latex: str, doubts: Sequence[Doubt]) -> str:
    html, done = "", 0
    for doubt in sorted(doubts, key=lambda doubt: doubt["start"]):
        start, end = max(doubt["start"], done), doubt["end"]
        if start < end:
            mark = f'<mark title="{_percent(doubt["score"])} sure">{escape(latex[start:end])}</mark>'
            html, done = html + escape(latex[done:start]) + mark, end
    return html + escape(latex[done:])


def _thumbnail(picture: Picture | PictureError) -> str:
    file = picture.source if isinstance(picture, PdfRegion) else picture
    # The reading has drained a pipe, and opening it again could wait for ever.
    is_gone = isinstance(file, str | os.PathLike) and not os.path.isfile(file)  # noqa: PTH113  It never raises.
    if is_gone or isinstance(picture, PictureError):
        return ""
    try:
        grey = _trimmed(load_grey(picture))
    except PictureError:
        return ""
    scale = min(1, THUMBNAIL_SIZE[0] / grey.shape[1], THUMBNAIL_SIZE[1] / grey.shape[0])
    height, width = (max(1, round(side * scale)) for side in grey.shape)
    small = Image.fromarray(cv2.resize(grey, (width, height), interpolation=cv2.INTER_AREA))
    small.save(webp := io.BytesIO(), "WEBP", quality=50, method=1)
    source = f"data:image/webp;base64,{base64.b64encode(webp.getvalue()).decode()}"
    return f'<img alt="The picture" width="{width}" height="{height}" loading="lazy" src="{source}">'


def _trimmed(grey: np.ndarray) -> np.ndarray:
    """Cut plain margins down, so that a small formula on a large sheet stays legible."""
    marks = grey != grey[0, 0]
    return grey[bounds(marks, margin=8)] if marks.any() else grey
