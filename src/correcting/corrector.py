"""Mend a formula one edit at a time, asking the model again after each."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple, NotRequired, TypedDict

from glyphwise.correcting.balance import faults, loose_delimiters
from glyphwise.correcting.edits import Edit, Revision, apply, spell
from glyphwise.correcting.gates import Gates, bleu, weigh_in
from glyphwise.correcting.opinions import Opinion, Suggestion
from glyphwise.correcting.screening import why_skipped
from glyphwise.correcting.tokens import DELIMITING, RIGHTS, Token, lex, names_of
from glyphwise.latex.canonical import canonical_tokens
from glyphwise.latex.parsing import LatexError
from glyphwise.reading.results import Doubt

MAX_EDITS = 8

_UNDOUBTED = 0.98  # The probability that is assumed for a token which the recognizer does not doubt.
_RIVALS = 0.02  # Edits under this share of the leader's probability cannot matter.
_NUMBER = re.compile(r"\d+(?:\.\d+)*")
_BEFORE_BARE_FENCE = re.compile(r"\\left\s*(?=\{)|\\right\s*(?=\})")
# The model has seen too few of these to name the partner.
_RARE_FENCES = {f"\\left\\l{kind}": f"\\right\\r{kind}" for kind in ("floor", "ceil")}
_REWRITE = Gates(delimiter=0.5, symbol=0.5)  # What the BLEU gate judges: each edit that is likelier than not.


class Correction(TypedDict):
    """`score` is the model's confidence in its edits, or that none is needed. `skipped` gives a reason."""

    latex: str
    changed: bool
    score: float
    edits: list[Edit]
    skipped: NotRequired[str]


class _Step(NamedTuple):
    """An edit that the rules allow, the formula after it, and the threshold that it must pass."""

    revision: Revision
    edit: Edit
    threshold: float


@dataclass(frozen=True)
class Corrector:
    """Threads may share one. `critic` is a `Critic`."""

    critic: Callable[[tuple[str, ...], bool], Opinion]
    gates: Gates = field(default_factory=Gates)

    def __call__(self, latex: str, doubts: Sequence[Doubt] | None = None) -> Correction:
        """`doubts` are the recognizer's, if it gave any verdict. An empty list says that it was sure."""
        if reason := why_skipped(latex):
            return {"latex": latex, "changed": False, "score": 0.0, "edits": [], "skipped": reason}
        is_bleu = self.gates.gate == "bleu"
        revision, wholeness = self._revise(latex, *((_REWRITE, None) if is_bleu else (self.gates, doubts)))
        if is_bleu and revision.edits and bleu(names_of(revision.latex), names_of(latex)) >= self.gates.bleu:
            revision = Revision(latex)
        edits = list(revision.edits)
        score = math.prod(edit["score"] for edit in edits) if edits else wholeness
        return {"latex": revision.latex, "changed": bool(edits), "score": score, "edits": edits}

    def _revise(self, latex: str, gates: Gates, doubts: Sequence[Doubt] | None) -> tuple[Revision, float]:
        """Return the last revision that TeX would take, or else the input, and the input's wholeness."""
        sound, revision, wholeness = Revision(latex), _with_escaped_fences(latex), 0.0
        while tokens := lex(revision.latex):
            names = tuple(token.name for token in tokens)
            if not (fault_count := faults(names)):
                sound = revision
            if len(revision.edits) + fault_count > MAX_EDITS or len(revision.edits) == MAX_EDITS:
                break
            opinion = self.critic(names, fault_count > 0)
            if not (revision.edits or fault_count):
                wholeness = opinion.wholeness
            if fault_count:
                step = _repair(list(_repairs(revision, tokens, opinion.suggestions, fault_count)))
            else:
                step = _improvement(revision, tokens, opinion.suggestions, gates, doubts)
            if step is None:
                break
            revision = step.revision
        return sound, wholeness


def _with_escaped_fences(latex: str) -> Revision:
    r"""`\left{` and `\right}` lack a backslash. The model would take the braces for a group."""
    places = [found.end() for found in _BEFORE_BARE_FENCE.finditer(latex)]
    edits = tuple(Edit(start=at, end=at, old="", new="\\", score=1.0) for at in places)
    escaped = apply(latex, edits)
    return (
        Revision(escaped, edits)
        if edits and faults(names_of(escaped)) < faults(names_of(latex))
        else Revision(latex)
    )


def _repairs(
    revision: Revision, tokens: list[Token], suggestions: list[Suggestion], fault_count: int
) -> Iterator[_Step]:
    least, counts = 0.0, Counter(token.name for token in tokens)
    wanted = [right for left, right in _RARE_FENCES.items() if counts[left] > counts[right]]
    for suggestion in suggestions:
        if suggestion.probability < least:
            return
        if suggestion.name in RIGHTS and wanted:
            suggestion = suggestion._replace(name=wanted[0])
        revised = revision.then(spell(revision.latex, tokens, suggestion))
        if revised and faults(names_of(revised[0].latex)) < fault_count:
            least = least or _RIVALS * suggestion.probability
            yield _Step(*revised, 0.0)


def _repair(steps: list[_Step]) -> _Step | None:
    """TeX would refuse the formula, so no gate applies. Confidence is a share of all repairs."""
    if len(steps) > 1:
        steps = [step for step in steps if _renders(step.revision.latex)] or steps
    return _likeliest(steps, sum(step.edit["score"] for step in steps))


def _improvement(
    revision: Revision,
    tokens: list[Token],
    suggestions: list[Suggestion],
    gates: Gates,
    doubts: Sequence[Doubt] | None,
) -> _Step | None:
    names, steps = [token.name for token in tokens], []
    lowest = min(gates.delimiter, gates.symbol) if doubts is None else gates.weighed
    for suggestion in suggestions:
        confidence = suggestion.probability
        if (
            confidence if not doubts else weigh_in(confidence, min(d["score"] for d in doubts))
        ) <= lowest / 4:
            break  # Even pooled with its like, it would not pass.
        if not (revised := revision.then(spell(revision.latex, tokens, suggestion))):
            continue
        after, edit = names_of(revised[0].latex), revised[1]
        certainty = _certainty(edit, doubts or ())
        if faults(after) or not after or (certainty is None and _numbers(after) != _numbers(names)):
            continue
        is_delimiting = {*names[suggestion.first : suggestion.end], suggestion.name} <= {"", *DELIMITING}
        pairs_up = is_delimiting and loose_delimiters(after) < loose_delimiters(names)
        if doubts is None:
            threshold = gates.delimiter if pairs_up else gates.symbol
        elif is_delimiting and not pairs_up and certainty is None:
            continue
        else:
            edit["score"] = weigh_in(confidence, _UNDOUBTED if certainty is None else certainty)
            threshold = gates.weighed
        if edit["score"] > threshold / 4 and threshold < 1:
            steps.append(_Step(*revised, threshold))
    step = _likeliest(steps, 1.0)
    if step is None or step.edit["score"] <= step.threshold:
        return None
    return step if _renders(step.revision.latex) or not _renders(revision.latex) else None


def _likeliest(steps: list[_Step], total: float) -> _Step | None:
    """Edits that give the same picture pool their probability, which becomes the score of the first."""
    alike: dict[object, list[_Step]] = {}
    for step in steps:
        alike.setdefault(_picture(step.revision.latex) if len(steps) > 1 else None, []).append(step)
    if not alike:
        return None
    best = max(alike.values(), key=lambda own: sum(step.edit["score"] for step in own))
    best[0].edit["score"] = min(sum(step.edit["score"] for step in best) / total, 1.0)
    return best[0]


def _certainty(edit: Edit, doubts: Sequence[Doubt]) -> float | None:
    """The recognizer's probability for the edited token, or one beside an insertion, if it doubts it."""
    reach = 0 if edit["old"] else 2  # Past the space of spaced LaTeX.
    near = (d for d in doubts if d["start"] < edit["end"] + reach and d["end"] + bool(reach) > edit["start"])
    return min((doubt["score"] for doubt in near), default=None)


def _numbers(names: Sequence[str]) -> list[str]:
    return _NUMBER.findall("".join(name for name in names if name not in DELIMITING))


@lru_cache(1024)
def _picture(latex: str) -> object:
    try:
        return tuple(canonical_tokens(latex))
    except LatexError:
        return latex


@lru_cache(1024)
def _renders(latex: str) -> bool:
    from glyphwise.latex.layout import layout  # Few formulas get here, and `read` starts sooner without it.

    try:
        layout(latex)
    except LatexError:
        return False
    return True
