"""Margins, and ruled or squared paper."""

import cv2
import numpy as np


def padded(
    picture: np.ndarray, glyph: float, draw: np.random.Generator, least: float, most: float, shade: int = 255
) -> np.ndarray:
    """Add four margins, each of between `least` and `most` times the height of a glyph."""
    margins = (draw.uniform(least, most, (2, 2)) * glyph).astype(int) + 1
    return np.pad(picture, margins, constant_values=shade)


def lined(shape: tuple[int, ...], glyph: float, draw: np.random.Generator, squared: bool) -> np.ndarray:
    """Return paper with lines, from faint to two thirds as dark as black, perhaps a little off level."""
    paper = np.full(shape, 255, np.uint8)
    gap = glyph * (draw.uniform(1.2, 2.2) if squared else draw.uniform(2, 3))
    shade = int(draw.uniform(85, 205))
    slope, pen = draw.choice([0, draw.uniform(-0.03, 0.03)]), max(round(glyph / 25), 1)
    reach = max(shape)
    drift = round(slope * reach)
    for start in np.arange(draw.uniform(0, gap) - reach, reach * 1.1, gap).astype(int).tolist():
        level, upright = ((0, start), (reach, start + drift)), ((start, 0), (start - drift, reach))
        for here, there in (level, upright)[: 1 + squared]:
            cv2.line(paper, here, there, (shade,), pen, cv2.LINE_AA if slope else cv2.LINE_8)
    return paper
