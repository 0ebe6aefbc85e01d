"""The shapes that a pen can draw: real people's symbols, and the centre lines of printed ones."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from string import ascii_letters, digits

import cv2
import numpy as np

import glyphwise.latex
from glyphwise.ink import strokes
from glyphwise.latex.vocabulary import CAPITAL_GREEK
from glyphwise.processing.drawing import harvest, labels
from glyphwise.processing.drawing.albums import Album
from glyphwise.processing.drawing.cache import Arrays, cached, code_of, starts_of
from glyphwise.processing.drawing.errors import UndrawableError
from glyphwise.processing.drawing.glyphs import SYMBOLS
from glyphwise.processing.drawing.kernels import UNIT
from glyphwise.processing.drawing.texts import numbered_lines
from glyphwise.processing.drawing.typeface import Typeface

ANYONE, ALBUMS = "anyone", "albums"  # The writers of unsigned symbols, and of those cut from photos.

_WITH_SERIFS = {*ascii_letters, *digits, *CAPITAL_GREEK}
_NEIGHBOURS = ((1, 0), (0, 1), (1, 1), (-1, 1))


class _Shapes:
    """Each is pen segments in a square of side `UNIT`, y down. A radical's hook lies to the left of it."""

    def __init__(self) -> None:
        self._segments: list[np.ndarray] = []
        self._names: list[tuple[str, str]] = []
        self._aspects: list[float] = []

    def __len__(self) -> int:
        return len(self._names)

    def add(self, token: str, writer: str, segments: np.ndarray) -> list[float]:
        """Keep segments (x0, y0, x1, y1) as a shape, and return the mark that puts it back."""
        points = segments.reshape(-1, 2)
        low, high = points.min(0), points.max(0)
        size = np.maximum(high - low, 1)
        unit, hook = (points - low) / size, 0.0
        if token == "\\sqrt":
            # The hook ends a little after its lowest point, and only the bar beyond it may stretch.
            split = float(np.clip(1.8 * unit[unit[:, 1].argmax(), 0], 0.02, 0.6))
            unit[:, 0] = (unit[:, 0] - split) / np.where(unit[:, 0] < split, split, 1 - split)
            hook = split * size[0]
        self._segments.append(np.round(unit.reshape(-1, 4) * UNIT).astype(np.int8))
        self._names.append((token, writer))
        self._aspects.append(size[1] / size[0])
        return [0, len(self._names) - 1, low[0] + hook, -high[1], high[0], -low[1], hook]

    def arrays(self) -> Arrays:
        return {
            "segments": np.vstack([np.empty((0, 4), np.int8), *self._segments]),
            "lengths": np.array([len(shape) for shape in self._segments], np.int64),
            "names": np.array(self._names, str).reshape(-1, 2),
            "aspects": np.array(self._aspects),  # Height over width.
        }


def _segments(points: np.ndarray) -> np.ndarray:
    return np.hstack([points[:-1], points[1:]] if len(points) > 1 else [points, points])


def _gather_strokes(file: Path, symbols_only: bool) -> Arrays:
    shapes, texts, tables = _Shapes(), [], []
    for number, line in numbered_lines(file):
        try:
            row = json.loads(line)
            paths = [_segments(points) for points in strokes.strokes_of(row)]
            writer = row["writer"] or (ANYONE if symbols_only else row["id"].rpartition("-")[0] or row["id"])
            symbols = [(token, [paths[at] for at in own]) for token, own in row["symbols"] if own]
            marks = [shapes.add(token, writer, np.vstack(own)) for token, own in symbols]
            latex = str(row["latex"])
        except (ValueError, LookupError, TypeError) as error:
            fields = "JSON with id, writer, latex, strokes and symbols"
            raise ValueError(f"{file}, line {number}: expected {fields} ({error!r})") from error
        if marks and not symbols_only and sum(len(own) for _, own in symbols) == len(paths):
            with suppress(UndrawableError):  # Its symbols still serve.
                texts.append(" ".join(labels.unstyled(labels.tokens_of(latex))))
                tables.append(marks)
    if symbols_only and len(shapes):
        return shapes.arrays()
    if not tables:
        raise ValueError(f"{file}: the file holds no expression that can be drawn")
    return {
        **shapes.arrays(),
        "texts": np.array(texts),
        "marks": np.vstack(tables, dtype=np.float32),
        "first_marks": starts_of(map(len, tables)),
    }


def open_strokes(file: Path, symbols_only: bool = False) -> Arrays:
    """Return the shapes in a file of written expressions, and each expression's tokens and marks."""
    code = code_of(__file__, labels.__file__, strokes.__file__, glyphwise.latex.__file__)
    return cached(lambda: _gather_strokes(file, symbols_only), [file, *code], f"{UNIT=} {symbols_only=}")


def _centre_line(picture: np.ndarray) -> np.ndarray:
    from skimage.morphology import skeletonize  # It is slow to import, and mostly the cache answers.

    line = np.pad(skeletonize(cv2.GaussianBlur(np.pad(picture, 3), (3, 3), 0) > 70), 1)
    points = np.argwhere(line).tolist()
    links = [(x, y, x + dx, y + dy) for y, x in points for dx, dy in _NEIGHBOURS if line[y + dy, x + dx]]
    return np.array(links or [(x, y, x, y) for y, x in points] or [(0, 0, 1, 0)], np.float32)


def traced_shapes(typeface: Typeface, with_letters: bool) -> Arrays:
    """Return a typeface's centre lines as the shapes of no writer. Serifs are unlike writing."""
    left_out = {"\\sqrt"} | (set() if with_letters else _WITH_SERIFS)
    tokens = [token for token in SYMBOLS if token in typeface.plain and token not in left_out]
    pictures = {token: typeface.pictures[typeface.plain[token].shape] for token in tokens}

    def gather() -> Arrays:
        shapes = _Shapes()
        for token, picture in pictures.items():
            shapes.add(token, "", _centre_line(picture))
        return shapes.arrays()

    content = repr([(token, picture.shape, picture.tobytes().hex()) for token, picture in pictures.items()])
    return cached(gather, code_of(__file__), f"{UNIT=}{content}")


def harvested_shapes(album: Album) -> Arrays:
    """Return the centre lines of the symbols that can be cut from photos of handwriting."""

    def gather() -> Arrays:
        shapes = _Shapes()
        for token, symbol in harvest.harvest(album):
            large = cv2.resize(symbol, None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC)
            shapes.add(token, ALBUMS, _centre_line(cv2.convertScaleAbs(large, alpha=160 / large.max())))
        return shapes.arrays()

    content = hashlib.sha256(b"".join(ink.tobytes() + text.encode() for ink, text in album)).hexdigest()
    return cached(gather, code_of(__file__, harvest.__file__), f"{UNIT=}{content}")
