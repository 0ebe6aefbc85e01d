"""Pictures of no formula, on which a reader should learn to be unsure."""

import cv2
import numpy as np

from glyphwise.processing.drawing.dice import Dice


def scene(dice: Dice) -> np.ndarray:
    """Return a grey picture of clouds, shaded shapes or a doodle."""
    rows, columns = dice.randint(50, 160), dice.randint(70, 240)
    grey = np.full((rows, columns), dice.uniform(120, 255), np.float32)
    is_doodle = dice.chance(0.3)
    for _ in range(dice.randint(2, 5) if is_doodle else dice.randint(0, 25)):
        steps = dice.arrays.normal(0, dice.uniform(12, 40), (dice.randint(6, 14), 2))
        corners = (steps.cumsum(0) + dice.arrays.random(2) * (columns, rows)).astype(np.int32)
        if is_doodle or dice.chance(0.3):
            cv2.polylines(grey, [corners], False, (dice.uniform(0, 90),), dice.randint(1, 3))
        else:
            cv2.fillPoly(grey, [corners[:4]], (dice.uniform(0, 255),))
    for wave in () if is_doodle else (3, 8, 20, 50):
        clouds = dice.grain(rows // wave + 2, columns // wave + 2) * dice.uniform(0, 8 * wave**0.5)
        grey += cv2.resize(clouds, (columns, rows), interpolation=cv2.INTER_CUBIC)
    return cv2.GaussianBlur(grey.clip(0, 255), (5, 5), dice.uniform(0.4, 1.2)).astype(np.uint8)
