"""Give each grid of a draft the environment that a person would choose."""

from collections.abc import Mapping

from glyphwise.latex.delimiters import delimiter_pairs
from glyphwise.latex.draft import SCRIPTS, Draft, Group
from glyphwise.latex.spellings import FENCED_ENVIRONMENTS
from glyphwise.latex.vocabulary import BINARY, CLOSING, OPENING, RELATION

_ENVIRONMENTS = {fences: name for name, fences in FENCED_ENVIRONMENTS.items()}
# amsmath's limits. Only `array` has none.
_MAX_MATRIX_COLUMNS = 10
_MAX_CASES_COLUMNS = 2
# These are spaced as relations, but stand for ratios, gases and precipitates.
_ALIGNED_AT = set(RELATION) - {":", "\\uparrow", "\\downarrow"}

Row = list[int]
"""The indices of a row's own tokens."""


def write_grid(draft: Draft, grid: Group, grown: Mapping[int, int]) -> None:
    """Write a grid and the delimiters beside it, once the grids inside it are written.

    Args:
        grown: The index of each opening delimiter that grew, with its partner's.
    """
    rows = _rows(draft, grid)
    columns = 1 + max(sum(draft.tokens[at] == "&" for at in row) for row in rows)
    # With one column and nothing beside it, a matrix looks like lines, and the canonical form agrees.
    is_lines = grid.command == "\\aligned" or (columns == 1 and grid.is_all_of(draft.formula))
    if is_lines and (columns > 1 or _align(draft, grid, rows)):
        _enclose(draft, grid, grown, "aligned")
    elif grid.command == "\\aligned":
        _enclose(draft, grid, grown, "gathered")
    elif columns == 1 and grid.parent and grid.parent.command in SCRIPTS and grid.is_all_of(grid.parent):
        draft.enclose(grid, "\\substack{", "}")
    else:
        _write_matrix(draft, grid, grown, columns)
    # A row break would take these as its options, and so would the start of `aligned` or `gathered`.
    for row in rows if is_lines else rows[1:]:
        if row and draft.words[row[0]] in ("[", "*"):
            draft.leads.setdefault(row[0], "{}")


def _rows(draft: Draft, grid: Group) -> list[Row]:
    rows: list[Row] = [[]]
    for at in grid.heads:
        if draft.tokens[at] == "\\\\":
            rows.append([])
        else:
            rows[-1].append(at)
    return rows


def _write_matrix(draft: Draft, grid: Group, grown: Mapping[int, int], columns: int) -> None:
    before, after = grid.start - 2, grid.end + 1
    name = _ENVIRONMENTS.get((draft.token(before), draft.token(after)))
    is_cases = draft.token(before) == "\\{" and before not in grown
    if columns > (_MAX_CASES_COLUMNS if is_cases else _MAX_MATRIX_COLUMNS):
        _enclose(draft, grid, grown, "array", "{" + ("l" if is_cases else "c") * columns + "}")
    elif is_cases:
        _absorb(draft, grid, "cases", before)
    elif name and grown.get(before) == after:
        _absorb(draft, grid, name, before, after)
    else:
        _enclose(draft, grid, grown, "matrix")


def _absorb(draft: Draft, grid: Group, name: str, *fences: int) -> None:
    """Write an environment that draws the delimiters itself."""
    draft.enclose(grid, f"\\begin{{{name}}}", f"\\end{{{name}}}")
    for at in fences:
        draft.words[at] = ""


def _enclose(draft: Draft, grid: Group, grown: Mapping[int, int], name: str, columns: str = "") -> None:
    """Write an environment without delimiters. One that stands beside it with no partner grows with it."""
    opening, closing = f"\\begin{{{name}}}{columns}", f"\\end{{{name}}}"
    before, after = grid.start - 2, grid.end + 1
    if draft.token(before) in OPENING and before not in grown:
        draft.words[before] = "\\left" + draft.tokens[before]
        closing += "\\right."
    elif draft.token(after) in CLOSING and after not in grown.values():
        opening = "\\left." + opening
        draft.words[after] = "\\right" + draft.tokens[after]
    draft.enclose(grid, opening, closing)


def _align(draft: Draft, grid: Group, rows: list[Row]) -> bool:
    """Put `&` in each row, before its first relation. Do nothing and return False if no row has one."""
    bracketed = {at for left, right in delimiter_pairs(draft, grid) for at in range(left, right)}
    points = [_first_relation(draft, [at for at in row if at not in bracketed]) for row in rows]
    if all(point is None for point in points):
        return False
    for row, point in zip(rows, points, strict=True):
        if point is not None:
            draft.leads[point] = "&"
        elif row:
            continues = row is not rows[0] and draft.tokens[row[0]] in BINARY
            draft.leads[row[0]] = "&\\quad" if continues else "&"
    return True


def _first_relation(draft: Draft, row: Row) -> int | None:
    for at in row:
        symbol = at
        if draft.tokens[at] in ("\\not", ":"):
            symbol = at + 1
        elif draft.tokens[at] in ("\\overset", "\\underset"):
            symbol = draft.arguments[at][1].start
        if draft.token(symbol) in _ALIGNED_AT:
            return at
    return None
