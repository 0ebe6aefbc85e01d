"""Read the traces of an InkML file (https://www.w3.org/TR/InkML/)."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError, TreeBuilder, XMLParser

import numpy as np

from glyphwise.ink.errors import PictureError
from glyphwise.ink.strokes import check_counts

_XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
_MAX_DEPTH = 100
_VALUE = re.compile(
    r"""\s*(?:([!'"])\s*)?([-+]?(?:#[\da-fA-F]+|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)|[TF*?])"""
)
_ORDERS = {"!": 0, "'": 1, '"': 2}  # A value is a position, or its first or second difference.


class _Axis(NamedTuple):
    column: int
    sign: int


_Axes = tuple[_Axis, ...]
_DEFAULT_AXES = (_Axis(0, 1), _Axis(1, 1))


class _Builder(TreeBuilder):
    def doctype(self, *_: object) -> None:
        raise PictureError("not a picture, and InkML may not have a DOCTYPE, which could define entities")


def strokes_of_inkml(data: bytes) -> list[np.ndarray]:
    """Return one `(points, 2)` array for each trace that the pen drew."""
    parser = XMLParser(target=_Builder())
    try:
        parser.feed(data.lstrip())
        root = parser.close()
    except PictureError:
        raise
    except (ParseError, LookupError, ValueError) as error:  # The last two are about its encoding.
        raise PictureError(f"not a picture, nor well-formed InkML ({error})") from error
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2].lower()
    if root.tag != "ink":
        raise PictureError(
            f"not a picture in a supported format: it holds <{root.tag[:40]}>, not InkML's <ink>"
        )
    texts = [trace.text or "" for trace in root.iter("trace")]
    check_counts(len(texts), sum(text.count(",") + 1 for text in texts))
    strokes = []
    for number, (trace, axes) in enumerate(_Contexts(root).traces(root, _DEFAULT_AXES, 0), 1):
        try:
            if trace.get("type") != "penUp":
                strokes.append(_points(trace.text or "", axes))
        except (ValueError, OverflowError) as error:
            raise PictureError(f"trace {number}: {error}") from error
    return strokes


class _Contexts:
    """Finds the `traceFormat` that governs each trace."""

    def __init__(self, root: Element) -> None:
        self._named = {element.get(_XML_ID) or element.get("id"): element for element in root.iter()}
        self._known: dict[Element, _Axes | None] = {}

    def traces(self, group: Element, axes: _Axes, depth: int) -> Iterator[tuple[Element, _Axes]]:
        for element in group:
            if element.tag in ("context", "traceformat") and group.tag != "definitions":
                axes = self._axes(element, depth) or axes
            elif element.tag == "trace":
                yield element, self._axes(element, depth) or axes
            elif element.tag in ("tracegroup", "definitions"):
                yield from self.traces(element, self._axes(element, depth) or axes, depth + 1)

    def _axes(self, element: Element, depth: int) -> _Axes | None:
        """Return the format that an element is, holds or refers to, if any."""
        if depth > _MAX_DEPTH:
            raise PictureError(f"the InkML nests groups or references more than {_MAX_DEPTH} deep")
        if element not in self._known:
            found = (self._axes(source, depth + 1) for source in self._sources(element))
            is_format = element.tag == "traceformat"
            self._known[element] = _axes_of(element) if is_format else next(filter(None, found), None)
        return self._known[element]

    def _sources(self, element: Element) -> Iterator[Element]:
        for name in ("traceFormat", "inkSource", "context"):
            if element.tag in ("context", "inksource"):
                yield from element.iterfind(name.lower())
            target = element.get(name + "Ref", "").removeprefix("#")
            if target in self._named:
                yield self._named[target]
            elif target and not target.startswith("Default"):
                raise PictureError(
                    f"the InkML refers to the {name} {target[:40]!r}, which it does not define"
                )


def _axes_of(trace_format: Element) -> _Axes:
    channels = trace_format.findall("channel")
    names = [channel.get("name", "").upper() for channel in channels]
    if not {"X", "Y"} <= set(names):
        raise PictureError("the InkML's traceFormat has no X and Y channels")
    columns = names.index("X"), names.index("Y")
    return tuple(_Axis(at, -1 if channels[at].get("orientation") == "-ve" else 1) for at in columns)


def _points(text: str, axes: _Axes) -> np.ndarray:
    needed = 1 + max(axis.column for axis in axes)
    rows = [_values(point, needed) for point in text.split(",") if point.strip()]
    return np.array([_decode([row[axis.column] for row in rows]) for axis in axes]).T * [a.sign for a in axes]


def _values(point: str, needed: int) -> list[re.Match[str]]:
    """A sign or a prefix can separate two values as well as a space can."""
    values: list[re.Match[str]] = []
    while len(values) < needed:
        if not (value := _VALUE.match(point, values[-1].end() if values else 0)):
            raise ValueError(f"the point {point.strip()[:40]!r} does not start with {needed} values")
        values.append(value)
    return values


def _decode(values: list[re.Match[str]]) -> list[float]:
    """Return one channel's positions. A prefix holds until the next, and `*` repeats the last value."""
    positions: list[float] = []
    order, position, velocity, acceleration = 0, 0.0, 0.0, 0.0
    for prefix, word in (value.groups() for value in values):
        order = _ORDERS.get(prefix, order)
        if word in ("T", "F", "?"):
            raise ValueError(f"{word!r} is not a coordinate")
        if word == "*":
            number = (position, velocity, acceleration)[order]
        else:
            number = float(int(word.replace("#", ""), 16) if "#" in word else word)
        step = (number - position, number, velocity + number)[order]
        position, velocity, acceleration = position + step, step if positions else 0.0, step - velocity
        positions.append(position)
    return positions
