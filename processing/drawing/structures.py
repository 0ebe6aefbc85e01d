"""Set the commands that take arguments: fractions, radicals, accents, braces and grids."""

from __future__ import annotations

from typing import TYPE_CHECKING

from glyphwise.latex.vocabulary import ACCENTS, GRIDS, WIDE
from glyphwise.processing.drawing.habits import DISPLAY, SCRIPT, SMALLEST, TEXT
from glyphwise.processing.drawing.marks import AXIS, Box

if TYPE_CHECKING:
    from glyphwise.processing.drawing.layout import Layout

_NARROW = {wide: narrow for narrow, wide in WIDE.items()}
_WIDE_HEIGHTS = {"\\hat": 0.16, "\\tilde": 0.12, "\\vec": 0.18, "\\underbrace": 0.25, "\\overbrace": 0.25}
_BRACES = ("\\underbrace", "\\overbrace")
_FRACTION_MARGIN = 0.12


def set_structure(layout: Layout, command: str, level: int) -> Box:
    """Set a command whose arguments are at the layout's cursor."""
    box = layout.canvas.box()
    if command in ("\\frac", "\\binom"):
        _fraction(layout, box, level, has_bar=command == "\\frac")
    elif command in ("\\sqrt", "\\root"):
        _radical(layout, box, level, layout.argument(SMALLEST) if command == "\\root" else None)
    elif command in GRIDS:
        _grid(layout, box, level, of_lines=command == "\\aligned")
    elif command in ("\\overset", "\\underset"):
        note, base = layout.script(level), layout.argument(level)
        under, over = (None, note) if command == "\\overset" else (note, None)
        layout.pile(box, base, under, over, 0.14)
    else:
        base = _decorated(layout, command, level)
        under, over = layout.script_pair(level) if command in _BRACES else (None, None)
        layout.pile(box, base, under, over, 0.15)
    return box


def _fraction(layout: Layout, box: Box, level: int, has_bar: bool) -> None:
    habits, size = layout.habits, layout.sizes[level]
    if level < SCRIPT and layout.dice.chance(0.04):
        level = TEXT
    elif level < SCRIPT and not habits.shrinks_fractions:
        level = DISPLAY
    top, bottom = (layout.argument(min(level + 1, SMALLEST)) for _ in range(2))
    gap, up, down = (0.14, 0.677, 0.686) if level == DISPLAY else (0.06, 0.394, 0.345)
    gap = gap * size * habits.air + abs(layout.jitter())
    shift = 0 if layout.face.is_pen else size * habits.shift
    up = max(up * shift, gap + top.depth + AXIS * size)
    down = max(down * shift, gap + bottom.height - AXIS * size)
    width = max(top.width, bottom.width) + 0.25 * max(habits.air - 1, 0)
    height, depth = up + top.height, down + bottom.depth

    def flank(bracket: str) -> None:
        if has_bar:
            box.width += _FRACTION_MARGIN
        else:
            layout.delimiter(box, bracket, height + depth, size)

    flank("(")
    layout.centre(top, box, box.width, width, up)
    layout.centre(bottom, box, box.width, width, -down)
    if has_bar:
        layout.line(box, box.width, box.width + width, AXIS * size, size)
    box.width += width
    flank(")")
    box.height, box.depth = height, depth


def _radical(layout: Layout, box: Box, level: int, index: Box | None) -> None:
    canvas, size, inner = layout.canvas, layout.sizes[level], layout.argument(level)
    needed = inner.height + inner.depth + (0.19 if level == DISPLAY else 0.1) * size * layout.habits.air
    sign = layout.face.tall("\\sqrt", needed / size)
    if layout.face.is_pen:
        height = needed + 0.1
        hook = layout.dice.uniform(0.35, 0.7) * height**0.5
    else:
        height, hook = max(sign.height * size, needed), sign.advance * size
    top = (needed + height) / 2 - inner.depth
    x = max(index.width - 0.55 * hook, 0) if index else 0
    left, right = x + hook, x + hook + inner.width
    if layout.face.is_pen:  # A written radical comes with its bar.
        canvas.mark(box, sign.shape, left, top - height, right + layout.jitter(), top + 0.08, hook)
    else:
        canvas.mark(box, sign.shape, x + sign.left * size, top - height, x + sign.right * size, top)
        layout.line(box, left, right, top - layout.thickness(1) / 2, size)
    canvas.nest(inner, box, left)
    if index:
        canvas.nest(index, box, x + 0.55 * hook - index.width, top - 0.38 * height + index.depth)
    box.width, box.height, box.depth = right, top + 0.04, height - top


def _decorated(layout: Layout, command: str, level: int) -> Box:
    """Set an argument with an accent, a line or a brace over or under it."""
    box, dice, size, is_pen = layout.canvas.box(), layout.dice, layout.sizes[level], layout.face.is_pen
    inner = layout.argument(level)
    layout.canvas.nest(inner, box, 0)
    box.width, box.height, box.depth = inner.width, inner.height, inner.depth
    gap, mark = 0.09 * size * layout.habits.air + abs(layout.jitter()) / 2, _NARROW.get(command, command)
    # One symbol under a wide accent has the narrow one's label.
    is_wide = command not in ACCENTS or (command in WIDE and dice.chance(0.25))
    if command == "\\underline":
        box.width = box.width or dice.uniform(1, 3) * size  # A blank to fill in.
        layout.line(box, 0, box.width, -box.depth - gap - 0.04, size)
        box.depth += gap + 0.08
        return box
    if mark == "\\bar" and (is_wide or is_pen):
        layout.line(box, 0, box.width, box.height + gap + 0.04, size)
        box.height += gap + 0.08
        return box
    glyph = layout.face.stretchy(mark)
    height = (_WIDE_HEIGHTS[mark] if is_wide else glyph.height) * size
    half = (box.width if is_wide else (glyph.right - glyph.left) * size) / 2
    middle = box.width / 2 + (0 if command in _BRACES else dice.uniform(0, 0.1) * size)
    if mark == "\\vec" and is_wide and not is_pen:  # A shaft of any length, and the accent for its head.
        layout.line(box, 0, box.width - 0.1, box.height + gap + height / 2, size)
        half, middle = 0.22 * size, box.width - 0.2 * size
    bottom = -box.depth - gap - height if command == "\\underbrace" else box.height + gap
    layout.canvas.mark(box, glyph.shape, middle - half, bottom, middle + half, bottom + height)
    box.height, box.depth = max(box.height, bottom + height), max(box.depth, -bottom)
    return box


def _cells(layout: Layout, level: int) -> list[list[Box]]:
    rows: list[list[Box]] = [[]]
    while True:
        rows[-1].append(layout.argument(level))
        if (separator := layout.tokens[layout.at - 1]) == "}":
            return rows
        if separator == "\\\\":
            rows.append([])


def _grid(layout: Layout, box: Box, level: int, of_lines: bool) -> None:
    dice = layout.dice
    if not of_lines and level < SCRIPT:
        level = dice.choice((TEXT, TEXT, TEXT, DISPLAY))
    rows, size = _cells(layout, level), layout.sizes[level]
    alignment = dice.choice((0, 0, 0.5, 1) if of_lines else (0, 0.5, 0.5, 0.5))  # From left to right.
    columns = range(max(map(len, rows)))
    widths = [max(row[column].width for row in rows if column < len(row)) for column in columns]
    gap, margin = dice.uniform(0.7, 1.3) * size, dice.choice((0, 0.17, 0.45)) * size
    leading = dice.uniform(0.1, 0.6) if of_lines else dice.uniform(0.03, 0.3) * size
    strut = size if level < SCRIPT else 0
    heights = [max(0.8 * strut, *(cell.height for cell in row)) for row in rows]
    depths = [max(0.32 * strut, *(cell.depth for cell in row)) + leading for row in rows]
    half = (sum(heights) + sum(depths) - leading) / 2
    box.width = sum(widths) + gap * (len(widths) - 1) + 2 * margin
    box.height, box.depth = half + AXIS * size, half - AXIS * size
    y = box.height
    for row, height, depth in zip(rows, heights, depths, strict=True):
        x = margin + (dice.uniform(0, 3) if of_lines and not alignment and dice.chance(0.4) else 0)
        for cell, width in zip(row, widths, strict=False):
            across = x + (width - cell.width) * alignment + layout.jitter()
            layout.canvas.nest(cell, box, across, y - height + layout.jitter() / 2)
            x += width + gap
        y -= height + depth
