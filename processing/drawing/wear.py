"""Single changes to a picture. Unless a docstring says grey, it is bright ink on black."""

import cv2
import numpy as np

from glyphwise.processing.drawing.dice import Dice, check_size

_LEVELS = np.arange(256) / 255


def weighted(ink: np.ndarray, gamma: float, gain: float = 1.0) -> np.ndarray:
    """Make strokes bolder with a `gamma` below 1, and lighter with one above."""
    return cv2.LUT(ink, (255 * np.minimum(_LEVELS**gamma * gain, 1)).astype(np.uint8))


def sheared(ink: np.ndarray, tilt: float, slant: float = 0.0, widening: float = 1.0) -> np.ndarray:
    rows, columns = ink.shape
    size = int(columns * widening + abs(slant) * rows), int(rows + abs(tilt) * columns)
    check_size(size[0] * size[1])
    motion = [[widening, slant, max(-slant * rows, 0)], [tilt, 1, max(-tilt * columns, 0)]]
    return cv2.warpAffine(ink, np.array(motion), size)


def rippled(ink: np.ndarray, dice: Dice) -> np.ndarray:
    """Move each stretch of about one symbol by a pixel or two."""
    (rows, columns), wave = ink.shape, 18
    x, y = (
        places
        + cv2.resize(
            dice.grain(rows // wave + 2, columns // wave + 2) * dice.uniform(0.4, 1.7), (columns, rows)
        )
        for places in (np.arange(columns, dtype=np.float32), np.arange(rows, dtype=np.float32)[:, None])
    )
    return cv2.remap(ink, x, y, cv2.INTER_LINEAR)


def cluttered(ink: np.ndarray, em: float, dice: Dice) -> np.ndarray:
    """Add a ruled line, or the edge of the line of text above or below."""
    rows, columns = ink.shape
    if dice.chance(0.45):
        y = rows - dice.randint(1, 9) if dice.chance(0.75) else dice.randrange(rows)
        ends = (0, y), (columns, y + dice.randint(-2, 2))
        return np.maximum(ink, cv2.line(np.zeros_like(ink), *ends, (dice.randint(50, 220),), 1, cv2.LINE_AA))
    height = dice.randint(1, int(0.22 * em) + 1)
    y = dice.randrange(max(rows - height, 1))
    strip = np.roll(ink[y : y + height], dice.randrange(columns), 1)
    strip[:, dice.randrange(columns) :] = 0
    return np.vstack([strip, ink] if dice.chance(0.5) else [ink, strip])


def cropped_closely(ink: np.ndarray, most: int, dice: Dice) -> np.ndarray:
    """Cut up to `most` pixels from each side, and perhaps show the edge of a neighbour to one side."""
    top, bottom, left, right = (dice.randint(0, min(most, side // 4)) for side in np.repeat(ink.shape, 2))
    ink = ink[top : len(ink) - bottom, left : ink.shape[1] - right]
    if dice.chance(0.6):
        return ink
    start = dice.randrange(ink.shape[1])
    pieces = [ink[::-1, start : start + dice.randint(2, 5)], np.zeros_like(ink[:, : dice.randint(2, 9)]), ink]
    return np.hstack(pieces[:: dice.choice((1, -1))])


def turned_and_back(ink: np.ndarray, dice: Dice) -> np.ndarray:
    """Leave the blur, and the error, of a tilt that was undone."""
    down, across = ink.shape[1] // 10 + 6, ink.shape[0] // 8 + 4
    ink = cv2.copyMakeBorder(ink, down, down, across, across, cv2.BORDER_CONSTANT)
    angle, (rows, columns) = dice.uniform(-10, 10), ink.shape
    for turn in (angle, dice.gauss(0, 0.5) - angle):
        motion = cv2.getRotationMatrix2D((columns / 2, rows / 2), turn, 1)
        ink = cv2.warpAffine(
            ink, motion, (columns, rows), flags=dice.choice((cv2.INTER_LINEAR, cv2.INTER_CUBIC))
        )
    return ink


def scarred(ink: np.ndarray, dice: Dice) -> np.ndarray:
    """Leave the traces of ruled lines that were erased."""
    ink = ink.copy()
    gap, kept, left_over = dice.randint(14, 50), dice.uniform(0.4, 1), dice.randint(0, 50)
    for view in (ink, ink.T)[: dice.randint(1, 2)]:
        lines = view[dice.randrange(gap) :: gap]
        lines[:] = np.maximum(lines * kept, left_over)
    return ink


def photographed(ink: np.ndarray, dice: Dice) -> np.ndarray:
    """Return a grey picture: weaker ink on unevenly lit paper, with a camera's grain."""
    paper = np.linspace(dice.uniform(130, 250), dice.uniform(130, 250), ink.shape[1], dtype=np.float32)
    grain = cv2.blur(dice.grain(*ink.shape), (2, 2)) * dice.uniform(0, 9)
    return cv2.convertScaleAbs(paper * (1 - ink * np.float32(dice.uniform(0.4, 0.95) / 255)) + grain)


def compressed(grey: np.ndarray, dice: Dice) -> np.ndarray:
    file = cv2.imencode(".jpg", grey, [cv2.IMWRITE_JPEG_QUALITY, dice.randint(35, 90)])[1]
    return np.asarray(cv2.imdecode(file, cv2.IMREAD_GRAYSCALE))
