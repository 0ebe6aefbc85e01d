"""Cut single symbols out of labelled photos of handwriting, wherever the ink and the label plainly agree."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, pairwise

import cv2
import numpy as np

from glyphwise.ink.lifting import STROKE
from glyphwise.ink.parts import Parts, bounds, grown
from glyphwise.latex.draft import SCRIPTS
from glyphwise.latex.vocabulary import ARITY, CHARACTERS, DOTS, FUNCTIONS

_MOST, _NEIGHBOURS = 20_000, 4
_SPECK = 6  # Pixels
_OVERLAP = 0.5  # Of the narrower part's width. Parts that overlap more are one symbol.
_TWO_PARTS = {*"=ij:5457EFTABDHIkx", "\\leq", "\\geq", "\\pi", "\\pm", "\\approx", "\\times"}
_LOW, _NARROW = {"-", "=", ".", ",", "\\cdot"}, {"1", "(", ")", "[", "]", "|"}
_LEFT_OUT = {"-", ".", ",", "\\cdot", "\\circ", "\\prime", *DOTS}  # A trace keeps nothing of their shapes.

Group = list[int]  # Indices of parts.
Symbol = tuple[str, np.ndarray]  # A token and its ink.


def harvest(photos: Iterable[tuple[np.ndarray, str]]) -> list[Symbol]:
    """Return the symbols in pairs of ink and spaced tokens. A wrong cut is known by its unlike neighbours."""
    found = list(islice((one for ink, text in photos for one in symbols_in(ink, text.split())), _MOST))
    tokens, looks = np.array([token for token, _ in found]), np.array([_look(ink) for _, ink in found])
    return [
        symbol
        for symbol, look in zip(found, looks, strict=True)
        if symbol[0] in tokens[np.argsort(looks @ -look)[1 : 1 + _NEIGHBOURS]]
    ]


def _look(ink: np.ndarray) -> np.ndarray:
    """A blurred thumbnail of unit length, which keeps the symbol's proportions."""
    square = np.pad(ink, [[(max(ink.shape) - side) // 2] * 2 for side in ink.shape]).astype(np.float32)
    look = cv2.GaussianBlur(cv2.resize(square, (14, 14), interpolation=cv2.INTER_AREA), (3, 3), 0).ravel()
    return look / np.linalg.norm(look)


def symbols_in(ink: np.ndarray, tokens: Sequence[str]) -> Iterator[Symbol]:
    """Yield tokens and their ink, from each side of an equation that has as many columns as atoms."""
    parts = Parts.of(ink > STROKE)
    groups, atoms = _columns(parts), _atoms(tokens)
    seen = [at for at, group in enumerate(groups) if _is_equals(parts, group)]
    named = [at for at, atom in enumerate(atoms) if atom == "="]
    if len(seen) != len(named):
        return
    sides = (pairwise([-1, *signs, None]) for signs in (seen, named))
    for (first, last), (start, end) in zip(*sides, strict=True):
        own, names = groups[first + 1 : last], atoms[start + 1 : end]  # type: ignore[operator]
        if len(own) != len(names):
            continue
        masks = [parts.mask(np.isin(np.arange(len(parts)), group)) for group in own]
        if all(map(_could_be, names, masks, map(len, own))):
            for name, mask in zip(names, masks, strict=True):
                if name in CHARACTERS and name not in _LEFT_OUT:
                    yield name, (ink * grown(mask, 1, 1))[bounds(mask, 1)]


def _columns(parts: Parts) -> list[Group]:
    groups: list[Group] = []
    for part in np.argsort(parts.left).tolist():
        if parts.area[part] < _SPECK:
            continue
        if groups:
            left, right = parts.left[groups[-1]].min(), parts.right[groups[-1]].max()
            if right - parts.left[part] > _OVERLAP * min(right - left, parts.width[part]):
                groups[-1].append(part)
                continue
        groups.append([part])
    return groups


def _atoms(tokens: Sequence[str]) -> list[str]:
    """Return what stands side by side. A script's symbols count singly, and any other command as one."""
    atoms: list[str] = []
    depth = 0
    for token in tokens:
        if depth:
            depth += ARITY.get(token, 0) - (token == "}")
        elif token not in (*SCRIPTS, "}", "\\quad"):
            atoms += token[1:] if token in FUNCTIONS else [token]
            depth = ARITY.get(token, 0)
    return atoms


def _is_equals(parts: Parts, group: Group) -> bool:
    return len(group) == 2 and bool((parts.width[group] > 1.3 * parts.height[group]).all())


def _could_be(atom: str, mask: np.ndarray, part_count: int) -> bool:
    height, width = mask[bounds(mask)].shape
    if atom in ARITY:
        return True
    if part_count > (3 if atom == "\\div" else 1 + (atom in _TWO_PARTS)):
        return False
    if atom in _LOW:
        return height < 10
    return height >= 9 and width < (0.7 if atom in _NARROW else 1.5) * height
