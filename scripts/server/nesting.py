"""Keep deeply nested LaTeX from ending the process: the parser recurses in native code, with no limit."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor

from glyphwise.latex.parsing import LatexError

_STACK_BYTES = 128 * 2**20  # A level takes about 2 KB and at least one character. Unused pages cost nothing.
_DEFINITION = re.compile(r"\\((new|renew|provide)command|g?def|let)(?![a-zA-Z])")


def thread_with_deep_stack() -> ThreadPoolExecutor:
    pool, usual = ThreadPoolExecutor(1), threading.stack_size(_STACK_BYTES)
    pool.submit(int)  # The first job starts the thread.
    threading.stack_size(usual)
    return pool


def without_definitions(latex: str) -> str:
    """With macros, a short text could nest deeper than any stack."""
    if found := _DEFINITION.search(latex):
        raise LatexError(f"the server takes no definitions, such as {found[0]}; write the formula out")
    return latex
