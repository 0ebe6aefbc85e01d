"""Real labelled pictures, changed enough that their pixels cannot be learnt by heart."""

from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np

import glyphwise.ink
import glyphwise.latex
from glyphwise.ink.errors import PictureError
from glyphwise.ink.lifting import STROKE, lift
from glyphwise.ink.parts import bounds
from glyphwise.ink.pictures import load_grey
from glyphwise.ink.preparation import find_ink
from glyphwise.labels import Label, read_labels
from glyphwise.processing.drawing import labels, wear
from glyphwise.processing.drawing.cache import Arrays, cached, code_of, joined, separated
from glyphwise.processing.drawing.dice import Dice
from glyphwise.processing.drawing.errors import UndrawableError
from glyphwise.processing.drawing.page import Page

Album = list[tuple[np.ndarray, str]]  # Ink, and spaced tokens.

_PHOTO_GLYPH = 24  # Pixels
_FAINT = 24


def open_album(folder: Path, is_written: bool) -> Album:
    """Return a labelled folder's pictures, less the blank ones and those whose labels cannot be used."""
    table = read_labels(folder)
    if table.problems:
        line, problem = min(table.problems.items())
        raise ValueError(f"{table.table}, line {line}: {problem}")

    def gather() -> Arrays:
        found = [entry for row in table.rows if (entry := _entry(row, is_written))]
        if not found:
            raise ValueError(f"{folder}: no picture has both ink and a label in the vocabulary")
        return {**joined([ink for ink, _ in found]), "texts": np.array([text for _, text in found])}

    code = code_of(__file__, labels.__file__, glyphwise.ink.__file__, glyphwise.latex.__file__)
    arrays = cached(gather, [table.table, *(row.picture for row in table.rows), *code], f"{is_written=}")
    return list(zip(separated(arrays), arrays["texts"].tolist(), strict=True))


def _entry(row: Label, is_written: bool) -> tuple[np.ndarray, str] | None:
    try:
        grey = load_grey(row.picture)
    except PictureError as error:
        raise ValueError(f"{row.picture}: {error}") from error
    with suppress(UndrawableError, PictureError):
        text = " ".join(labels.tokens_of(row.latex))
        if is_written:
            return (found.fitted(_PHOTO_GLYPH), text) if (found := find_ink(grey)) else None
        ink = lift(grey)  # Print keeps its own pixels, whose coarseness is what it teaches.
        return (ink[bounds(ink > _FAINT)], text) if ink.max() > STROKE else None
    return None


def reprinted(album: Album, dice: Dice) -> Page:
    """A render, shifted by part of a pixel and perhaps stretched."""
    ink, text = dice.choice(album)
    across, down = (1, 1) if dice.chance(0.5) else (dice.uniform(1, 1.25), dice.uniform(1, 1.25))
    size = int(ink.shape[1] * across) + 7, int(ink.shape[0] * down) + 7
    motion = np.array([[across, 0, 3 + dice.random()], [0, down, 3 + dice.random()]])
    ink = cv2.warpAffine(ink, motion, size, flags=cv2.INTER_CUBIC)
    return Page(wear.weighted(ink, dice.uniform(0.7, 1.3)), text.split())


def rephotographed(album: Album, dice: Dice) -> Page:
    """One photo's ink, or two side by side, bent and perhaps put on other paper."""
    parts = dice.choices(album, k=dice.choice((1, 1, 2)))
    tokens = [token for _, text in parts for token in text.split()]
    if len(parts) > 1:
        tokens = labels.respelt(tokens)
    rows = max(len(ink) for ink, _ in parts) + 16
    ink = np.hstack([_centred(ink, rows) for ink, _ in parts])
    ink = wear.sheared(ink, dice.gauss(0, 0.025), dice.gauss(0, 0.14), dice.uniform(0.8, 1.25))
    ink = wear.rippled(ink, dice)
    if dice.chance(0.15):
        ink = cv2.dilate(ink, np.ones((2, 2), np.uint8))
    return Page(
        wear.weighted(ink, dice.uniform(0.7, 1.8)), tokens, "camera" if dice.chance(0.3) else "screen"
    )


def _centred(ink: np.ndarray, rows: int) -> np.ndarray:
    above = (rows - len(ink)) // 2
    return cv2.copyMakeBorder(ink, above, rows - len(ink) - above, 6, 6, cv2.BORDER_CONSTANT)
