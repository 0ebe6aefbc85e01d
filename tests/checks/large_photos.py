"""Time the reading of 12-megapixel photos beside the decoding of their JPEGs.

python tests/checks/large_photos.py ../shared/formulas/dev/{im2latex,crohme2014}
"""

import io
import time

import cv2
import numpy as np
from changes import lined, painted, resized, saved
from PIL import Image
from robustness import are_right, from_command_line

SIZE = 4000, 3000


def photo(grey, glyph, paper, draw):
    """Glyphs 40 to 140 pixels high, seen at an angle, under uneven light and through a grainy camera."""
    scale = min(draw.uniform(40, 140) / glyph, 0.5 * SIZE[0] / grey.shape[1], 0.4 * SIZE[1] / len(grey))
    formula, page = resized(grey, scale), np.full(SIZE[::-1], 255, np.uint8)
    if paper != "plain":
        page = lined(page.shape, glyph * scale, draw, squared=paper == "squared")
    spot = page[(SIZE[1] - len(formula)) // 2 :, (SIZE[0] - formula.shape[1]) // 2 :]
    spot = spot[: len(formula), : formula.shape[1]]
    spot[:] = spot * (0.2 + 0.8 * formula / 255)
    corners = np.float32([[0, 0], [1, 0], [1, 1], [0, 1]] * np.array(SIZE))
    turn = cv2.getRotationMatrix2D(np.divide(SIZE, 2), draw.uniform(-8, 8), 1.3)
    seen = np.float32(cv2.transform(corners[None], turn)[0] + draw.normal(0, 70, (4, 2)))
    page = cv2.GaussianBlur(
        cv2.warpPerspective(page, cv2.getPerspectiveTransform(corners, seen), SIZE), (0, 0), 1.3
    )
    lit = page * cv2.resize(draw.uniform(0.6, 0.95, (3, 3)), SIZE, interpolation=cv2.INTER_CUBIC)
    return saved(
        painted(lit + draw.normal(0, 3, page.shape), (0, 0, 20), (255, 248, 235)), "JPEG", quality=90
    )


def seconds(action, *arguments):
    start = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - start


def main():
    reader, sets = from_command_line(__doc__, most=10)
    draw = np.random.default_rng(0)
    for paper in ("plain", "ruled", "squared"):
        right, times = [], []
        for folder, formulas in sets.items():
            for grey, glyph, truth in formulas:
                file = photo(grey, glyph, paper, draw)
                right += are_right(reader, [file], [truth], folder)
                times.append([seconds(Image.open(io.BytesIO(file)).load), seconds(reader.read, file)])
        decoding, reading = 1000 * np.transpose(times)
        print(
            f"{paper}: {sum(right)} of {len(right)} right; median {np.median(reading):.0f} ms to read and "
            f"{np.median(decoding):.0f} to decode; ratio {np.median(reading / decoding):.1f}, "
            f"at worst {max(reading / decoding):.1f}"
        )


if __name__ == "__main__":
    main()
