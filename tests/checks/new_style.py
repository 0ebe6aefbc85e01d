"""Draw formulas in a font that InkReader has not seen: 200 to fine-tune on, and 300 others to judge by.

python tests/checks/new_style.py FONT_FILE ../shared/formulas/text/school_printed.txt.xz OUT
glyphwise evaluate OUT/held-out

Debian's fonts-ecolier-court (a school hand) and fonts-blankenburg (blackletter) are read badly. Look at the
pictures of any other font: if it lacks letters, or has only capitals, they will not match their labels.
"""

import argparse
import io
import lzma
import random
import re
from itertools import islice
from pathlib import Path

import typst
from PIL import Image

from glyphwise.latex.canonical import canonical_tokens
from glyphwise.latex.formats import convert
from glyphwise.latex.parsing import LatexError
from glyphwise.latex.vocabulary import BINARY, CHARACTERS, CLOSING, FUNCTIONS, OPENING, RELATION
from glyphwise.latex.writing import write_latex

SETS = {"train": 200, "held-out": 300}
# One font cannot show upright, bold and italic letters apart, so a label with a style would be untrue.
TOKENS = {*CHARACTERS, *FUNCTIONS, "}", "_", "^", "\\frac", "\\sqrt", "\\overline", "\\overrightarrow"}
LOOSE_ENDS = {*BINARY, *RELATION, *OPENING, ",", "."}
# A bare glyph's scripts would be placed by its own font, and text fonts put them on the line or hide them.
# In a box they are placed by the maths font, which also supplies the other symbols.
PAGE = """#set page(width: auto, height: auto, margin: 8pt)
#set text(top-edge: "bounds", bottom-edge: "bounds")
#show math.equation: set text(font: ((name: "{family}", covers: regex("[+=<>]")), "New Computer Modern Math"))
#show regex("[a-zA-Z0-9]+"): it => math.class("normal", box(text(font: "{family}", weight: 400, it)))
#show [ ].func(): none // Beside a box, the source's spaces would show.
{formula}
"""


def is_ordinary(tokens):
    """The text files hold fragments too, which start or stop in the middle of a formula."""
    return (
        8 <= len(tokens) <= 30
        and TOKENS.issuperset(tokens)
        and LOOSE_ENDS.isdisjoint(tokens[-1:])
        and tokens[0] not in (*RELATION, *CLOSING, "_", "^")
        and sum(token in OPENING for token in tokens) == sum(token in CLOSING for token in tokens)
        and not re.search(r"[a-zA-Z]( [a-z]){3}", " ".join(tokens))  # A word
    )


def formulas(lines):
    """Yield each ordinary formula once, in its canonical spelling."""
    seen = set()
    for line in lines:
        try:
            tokens = canonical_tokens(line)
        except LatexError:
            continue
        if is_ordinary(tokens) and (latex := write_latex(tokens)) not in seen:
            seen.add(latex)
            yield latex


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("font", type=Path, help="a TrueType or OpenType file")
    parser.add_argument("text", type=Path, help="one formula a line, compressed with xz")
    parser.add_argument("out", type=Path, help="a folder that does not exist yet")
    arguments = parser.parse_args()
    if arguments.out.exists():
        parser.error(f"{arguments.out}: exists already; name a new folder")
    file = arguments.font.resolve()
    fonts = typst.Fonts(include_system_fonts=False, font_paths=[file.parent])
    family = next((font.family for font in fonts.fonts() if font.path == str(file)), None)
    if not family:
        parser.error(f"{arguments.font}: not a font that Typst can read")
    compiler = typst.Compiler(font_paths=fonts)
    lines = lzma.decompress(arguments.text.read_bytes()).decode().splitlines()
    chance = random.Random(family)
    chance.shuffle(lines)
    needed = sum(SETS.values())
    found = list(islice(formulas(lines), needed))
    if len(found) < needed:
        parser.error(f"{arguments.text}: has {len(found)} ordinary formulas, and {needed} are needed")
    chosen = iter(found)
    for name, count in SETS.items():
        images = arguments.out / name / "images"
        images.mkdir(parents=True)
        rows = []
        for number, latex in enumerate(islice(chosen, count)):
            page = PAGE.format(family=family, formula=convert(latex, "typst"))
            png = compiler.compile(input=page.encode(), format="png", ppi=chance.uniform(240, 360))
            Image.open(io.BytesIO(png)).convert("L").save(images / f"{number:03}.png")
            rows.append(f"{number:03}.png\t{latex}\n")
        (images.parent / "labels.tsv").write_text("".join(rows), encoding="utf-8")


if __name__ == "__main__":
    main()
