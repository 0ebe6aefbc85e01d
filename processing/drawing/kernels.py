"""The loops over marks and pixels, compiled by Numba. They draw no random numbers.

A row of `marks` is (box, shape, left, bottom, right, top, hook).
"""

import numba
import numpy as np

UNIT = 127  # The side of the square in which a pen's shapes are kept, as bytes.


@numba.njit(cache=True, fastmath=True)
def place(marks: np.ndarray, boxes: np.ndarray) -> None:
    """Move marks from their box's coordinates to the page's. A box is (parent, x, y), after its parent."""
    for box in range(1, len(boxes)):
        parent = int(boxes[box, 0])
        boxes[box, 1] += boxes[parent, 1]
        boxes[box, 2] += boxes[parent, 2]
    for mark in marks:
        for corner in (2, 4):
            mark[corner] += boxes[int(mark[0]), 1]
            mark[corner + 1] += boxes[int(mark[0]), 2]


@numba.njit(cache=True, fastmath=True)
def stamp(
    page: np.ndarray, marks: np.ndarray, sums: np.ndarray, starts: np.ndarray, sizes: np.ndarray, snap: bool
) -> None:
    """Print marks, in pixels with y down, by the exact area that each pixel covers of its glyph.

    Args:
        sums: The glyphs' summed-area tables, joined. `starts` and `sizes` say where each is.
        snap: Start glyphs, and fit rules, on whole pixels.
    """
    above, here = np.zeros(page.shape[1] + 2, np.float32), np.zeros(page.shape[1] + 2, np.float32)
    for mark in marks:
        shape, left, top = int(mark[1]), mark[2], mark[5]
        width, height = max(mark[4] - left, 0.1), max(mark[3] - top, 0.1)
        if snap:
            left = np.floor(left + 0.5)
            if shape < 0:
                top, height = np.floor(top + 0.5), max(np.floor(height + 0.5), 1.0)
        start, rows, columns = starts[shape], sizes[shape, 0], sizes[shape, 1]
        x0, x1 = max(int(left), 0), min(int(left + width) + 1, page.shape[1])
        y0, y1 = max(int(top), 0), min(int(top + height) + 1, page.shape[0])
        gain = width * height / (rows * columns)
        for y in range(y0, y1 + 1):
            v = min(max((y - top) / height * rows, 0.0), rows - 1e-3)
            for x in range(x0, x1 + 1):
                u = min(max((x - left) / width * columns, 0.0), columns - 1e-3)
                at, du, dv = start + int(v) * (columns + 1) + int(u), u - int(u), v - int(v)
                upper = sums[at] * (1 - du) + sums[at + 1] * du
                lower = sums[at + columns + 1] * (1 - du) + sums[at + columns + 2] * du
                here[x] = upper + (lower - upper) * dv
                if y > y0 and x > x0:
                    cover = (here[x] - here[x - 1] - above[x] + above[x - 1]) * gain
                    page[y - 1, x - 1] = min(page[y - 1, x - 1] + max(cover, 0.0) + 0.5, 255)
            above, here = here, above


@numba.njit(cache=True, fastmath=True)
def trace(
    marks: np.ndarray,
    segments: np.ndarray,
    starts: np.ndarray,
    bends: np.ndarray,
    shades: np.ndarray,
    motion: tuple[float, float, float, float],
) -> np.ndarray:
    """Return the pen's lines (x0, y0, x1, y1, shade, width) for marks in pixels with y down.

    Args:
        bends: For each mark, six coefficients of a quadratic warp, relative to its size.
        motion: The slant, the tilt, and the baseline's swing and its rate.
    """
    slant, tilt, swing, rate = motion
    count = 0
    for mark in marks:
        count += starts[int(mark[1]) + 1] - starts[int(mark[1])]
    lines, count = np.ones((count, 6), np.float32), 0
    for number, mark in enumerate(marks):
        shape, width, height = int(mark[1]), mark[4] - mark[2], mark[3] - mark[5]
        bend = bends[number] * min(max(width, height), 2.5 * min(width, height) + 4)
        for segment in segments[starts[shape] : starts[shape + 1]]:
            for end in (0, 2):
                u, v = segment[end] / UNIT, segment[end + 1] / UNIT
                p, q = max(u, 0.0) - 0.5, v - 0.5
                x = mark[2] + u * (width if u > 0 else mark[6]) + (bend[0] + bend[1] * p + bend[2] * q) * q
                y = mark[5] + v * height + (bend[3] + bend[4] * q + bend[5] * p) * p
                lines[count, end] = x - slant * y
                lines[count, end + 1] = y + tilt * x + swing * np.sin(rate * x)
            lines[count, 4] = shades[number]
            count += 1
    return lines


@numba.njit(cache=True, fastmath=True)
def scribble(lines: np.ndarray, pen: float, margin: float) -> np.ndarray:
    """Return a page with lines drawn by a round pen, whose radius is `pen` at a width of 1.

    `margin` must be 3 or more.
    """
    xs, ys, reach = lines[:, 0:4:2], lines[:, 1:4:2], pen * lines[:, 5].max() + margin
    left, top = xs.min() - reach, ys.min() - reach
    page = np.zeros((int(ys.max() + reach - top), int(xs.max() + reach - left)), np.uint8)
    for line in lines:
        x0, y0, dx, dy = line[0] - left, line[1] - top, line[2] - line[0], line[3] - line[1]
        inverse, radius = 1 / (dx * dx + dy * dy + 1e-6), pen * line[5]
        for y in range(int(y0 + min(dy, 0) - radius), int(y0 + max(dy, 0) + radius) + 2):
            for x in range(int(x0 + min(dx, 0) - radius), int(x0 + max(dx, 0) + radius) + 2):
                along = min(max(((x - x0) * dx + (y - y0) * dy) * inverse, 0.0), 1.0)
                distance = np.sqrt((x - x0 - along * dx) ** 2 + (y - y0 - along * dy) ** 2)
                cover = min(radius + 0.5 - distance, 1.0) * line[4]
                if cover > page[y, x]:
                    page[y, x] = cover
    return page
