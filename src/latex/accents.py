"""Write accents inside accents so that amsmath can set them.

amsmath takes all the accents in an accent's argument for one stack on one symbol, and fails when they are
not. Wide accents stay out of that count.
"""

from itertools import takewhile

from glyphwise.latex.draft import SCRIPTS, Draft, Group
from glyphwise.latex.vocabulary import ACCENTS, STYLES, WIDE

_NARROW = set(ACCENTS)


def write_accent(draft: Draft, accent: Group) -> None:
    content = draft.content(accent)
    if _NARROW.isdisjoint(content):
        return
    stack = list(takewhile(_NARROW.__contains__, content))
    is_one_stack = _NARROW.isdisjoint(content[len(stack) :])
    if not is_one_stack and accent.command in WIDE:
        _widen(draft, accent.start - 1)
        return
    for at in range(accent.start, accent.end):
        token = draft.tokens[at]
        if token in WIDE and not is_one_stack:
            _widen(draft, at)
        elif token in STYLES and draft.token(draft.arguments[at][0].end + 1) != "}":
            _brace(draft, draft.arguments[at][0])  # Under a stack, a style runs on to the end of its group.
    if draft.token(accent.end + 1) in SCRIPTS and any(script in content for script in SCRIPTS):
        _brace(draft, accent)  # A script under the stack would meet the one after it.


def _widen(draft: Draft, at: int) -> None:
    draft.words[at] = draft.words[at].replace(draft.tokens[at], WIDE[draft.tokens[at]])


def _brace(draft: Draft, argument: Group) -> None:
    """Put braces around a command and its argument, once."""
    opening = draft.words[argument.start - 1]
    if not opening.startswith("{"):
        draft.enclose(argument, "{" + opening, draft.words[argument.end] + "}")
