"""What happens to a picture between a clean formula and what people paste.

A change takes dark ink on white, the height of its glyphs and a seeded generator, and returns a file's bytes.
"""

import io

import cv2
import numpy as np
from PIL import Image, ImageDraw

from glyphwise.processing.drawing.paper import lined, padded

CHANGES = {}
INKS = [(200, 0, 0), (0, 60, 200), (0, 130, 40), (230, 120, 0), (140, 0, 160), (0, 170, 200)]
MARKERS = [(255, 255, 0), (255, 241, 118), (120, 255, 120), (255, 150, 200), (130, 220, 255), (255, 190, 90)]


def change(function):
    CHANGES[function.__name__.replace("_", " ")] = function
    return function


def saved(picture, kind="PNG", **options):
    if isinstance(picture, np.ndarray):
        picture = Image.fromarray(picture if picture.dtype.kind == "u" else picture.clip(0, 255).astype("u1"))
    file = io.BytesIO()
    picture.save(file, kind, **({"compress_level": 1} if kind == "PNG" else options))
    return file.getvalue()


def painted(grey, ink, paper):
    shade = grey[..., None] / 255
    return np.array(paper) * shade + np.array(ink) * (1 - shade)


def resized(grey, scale):
    size = [max(round(side * scale), 1) for side in grey.shape[::-1]]
    return np.asarray(Image.fromarray(grey).resize(size, Image.Resampling.BICUBIC))


def turned(grey, degrees):
    return np.asarray(Image.fromarray(grey).rotate(degrees, Image.Resampling.BICUBIC, True, fillcolor=255))


@change
def transparent_dark_ink(grey, glyph, draw):
    return saved(np.dstack([0 * grey] * 3 + [255 - grey]))


@change
def transparent_light_ink(grey, glyph, draw):
    return saved(np.dstack([0 * grey + 240] * 3 + [255 - grey]))


@change
def dark_mode(grey, glyph, draw):
    return saved(painted(padded(grey, glyph, draw, 0, 2), (212, 212, 220), (30, 32, 44)))


@change
def coloured_ink(grey, glyph, draw):
    """Two colours in one formula, one of them perhaps black."""
    first, second = (painted(grey, ink, (255, 255, 255)) for ink in draw.choice([*INKS, (0, 0, 0)], 2))
    split = int(draw.uniform(0.3, 0.7) * grey.shape[1])
    return saved(np.hstack([first[:, :split], second[:, split:]]))


@change
def highlighter(grey, glyph, draw):
    margin = int(glyph * draw.uniform(0.5, 5))
    page = np.pad(grey, margin, constant_values=255)
    paper = np.full((*page.shape, 3), 255)
    left, right = (np.array([draw.choice([0, 0.3]), draw.choice([0.7, 1])]) * grey.shape[1]).astype(
        int
    ) + margin
    paper[margin - 2 : -margin + 2, left:right] = draw.choice(MARKERS)
    return saved(paper * (page[..., None] / 255))


@change
def sixteen_bits(grey, glyph, draw):
    return saved(grey.astype(np.uint16) * 257)


@change
def palette(grey, glyph, draw):
    return saved(
        Image.fromarray(painted(grey, (20, 20, 90), (255, 250, 235)).astype("u1")).quantize(16), "GIF"
    )


@change
def cmyk_jpeg(grey, glyph, draw):
    return saved(Image.fromarray(grey).convert("CMYK"), "JPEG", quality=85)


@change
def exif_rotation(grey, glyph, draw):
    turns = int(draw.integers(1, 4))
    exif = Image.Exif()
    exif[0x0112] = {1: 6, 2: 3, 3: 8}[turns]
    return saved(np.rot90(grey, turns), "JPEG", quality=90, exif=exif)


@change
def lossy_webp(grey, glyph, draw):
    return saved(grey, "WEBP", quality=80)


@change
def glyphs_of_10_pixels(grey, glyph, draw):
    return saved(resized(grey, 10 / glyph))


@change
def glyphs_of_80_pixels(grey, glyph, draw):
    return saved(resized(grey, 80 / glyph))


@change
def huge_margins(grey, glyph, draw):
    """With a few specks of dust, well away from the formula."""
    page = np.pad(grey, draw.integers(400, 900, (2, 2)), constant_values=255)
    for x, y in zip(draw.integers(0, page.shape[1] - 2, 3), draw.integers(10, 150, 3), strict=True):
        page[y : y + 2, x : x + 2] = 0
    return saved(page)


@change
def frame(grey, glyph, draw):
    page = Image.fromarray(padded(grey, glyph, draw, 0.4, 2))
    pen, radius = int(draw.integers(1, 4)), draw.choice([0, 0.5]) * glyph
    page = Image.fromarray(np.pad(page, pen, constant_values=255))
    box = 0, 0, page.width - 1, page.height - 1
    ImageDraw.Draw(page).rounded_rectangle(box, radius, outline=int(draw.choice([0, 120])), width=pen)
    return saved(np.pad(page, draw.choice([0, 3, 30]), constant_values=255))


@change
def window_edge(grey, glyph, draw):
    """A line or a bar along one or two sides."""
    page = padded(grey, glyph, draw, 0.7, 3)
    for side in draw.choice(4, draw.integers(1, 3), replace=False):
        edge = np.full((draw.choice([1, 2, 6, 25]), np.rot90(page, side).shape[1]), draw.choice([0, 60, 150]))
        beyond = np.full((draw.choice([0, 8]), edge.shape[1]), 235)
        page = np.rot90(np.vstack([beyond, edge, np.rot90(page, side)]), -side).astype("u1")
    return saved(page)


@change
def ruled_paper(grey, glyph, draw):
    page = padded(grey, glyph, draw, 0.5, 4)
    return saved(page * (lined(page.shape, glyph, draw, squared=False) / 255))


@change
def squared_paper(grey, glyph, draw):
    page = padded(grey, glyph, draw, 0.5, 4)
    return saved(page * (lined(page.shape, glyph, draw, squared=True) / 255))


@change
def shadows(grey, glyph, draw):
    """Uneven light, the edge of a shadow across the formula, and a camera's grain."""
    page = padded(grey, glyph, draw, 0.5, 4)
    y, x = np.indices(page.shape) - np.array(page.shape)[:, None, None] * draw.uniform(0.3, 0.7)
    angle = draw.uniform(0, 2 * np.pi)
    edge = np.tanh((x * np.cos(angle) + y * np.sin(angle)) / (glyph * draw.uniform(0.1, 2)))
    light = (0.7 + 0.22 * edge) * (1 + 0.15 * x / page.shape[1])
    return saved(page * light + draw.normal(0, 2, page.shape), "JPEG", quality=90)


@change
def tilt(grey, glyph, draw):
    return saved(turned(padded(grey, glyph, draw, 0, 1), draw.choice([-1, 1]) * draw.uniform(2, 10)))


@change
def slivers(grey, glyph, draw):
    """The feet of a line of text above, the heads of one below, or both."""
    page = padded(grey, glyph, draw, 0.5, 1.2)
    text = np.full((3 * glyph, page.shape[1]), 255, np.uint8)
    words = "for every group we apply the given equality, by Lemma 4. " * 9
    where = -int(draw.integers(0, 9 * glyph)), 2 * glyph
    cv2.putText(text, words, where, cv2.FONT_HERSHEY_COMPLEX, glyph / 21, 0, max(glyph // 12, 1), cv2.LINE_AA)
    rows = np.flatnonzero(text.min(1) < 128)
    cuts = (draw.uniform(0.2, 0.65, 2) * len(rows)).astype(int) + 1
    above, below = text[rows[-cuts[0] :]], text[rows[: cuts[1]]]
    return saved(np.vstack([[above, page], [page, below], [above, page, below]][draw.integers(3)]))


@change
def equation_number(grey, glyph, draw):
    margin = np.full((len(grey) + 2 * glyph, 9 * glyph), 255, np.uint8)
    number, where = draw.choice(["(1)", "(12)", "(3.4)", "(2.15)"]), (2, (len(margin) + glyph) // 2)
    cv2.putText(
        margin, number, where, cv2.FONT_HERSHEY_COMPLEX, glyph / 21, 0, max(glyph // 12, 1), cv2.LINE_AA
    )
    page = np.pad(grey, ((glyph, glyph), (0, int(glyph * draw.uniform(3, 15)))), constant_values=255)
    return saved(np.hstack([page, margin]))
