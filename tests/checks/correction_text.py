"""Measure the corrector on labels alone: how many it leaves, and how many it mends after one damage.

    python tests/checks/correction_text.py FOLDER... [--text FOLDER] [--model FOLDER] [--seed N]

The first folder's labels are damaged. With --text, labels that equal a training formula are left out.
"""

import argparse
from collections import Counter, defaultdict
from dataclasses import replace
from functools import cache
from pathlib import Path

from glyphwise.correcting.edits import apply, spell
from glyphwise.correcting.folder import DEFAULT_CORRECTOR
from glyphwise.correcting.gates import GATES
from glyphwise.correcting.opinions import Suggestion
from glyphwise.correcting.tokens import BRACKETS, lex, names_of
from glyphwise.latex.vocabulary import CHARACTERS, FUNCTIONS
from glyphwise.processing.drawing.texts import numbered_lines
from glyphwise.scripts.correct import open_corrector
from glyphwise.scripts.training.corrector.trials import labels_of, unbalanced

MIRROR = str.maketrans("([{", ")]}")


def balance(latex):
    """The plain rule: drop each closing bracket that closes nothing, and close what is open at the end."""
    tokens, waiting, edits = lex(latex), [], []
    for at, token in enumerate(tokens):
        for kind, (opening, closing) in enumerate(BRACKETS):
            if token.name in opening:
                waiting.append(
                    (kind, token.name.translate(MIRROR).replace("left", "right").replace("\\l", "\\r"))
                )
            elif token.name in closing:
                if own := [place for place, one in enumerate(waiting) if one[0] == kind]:
                    del waiting[own[-1]]
                else:
                    edits.append(spell(latex, tokens, Suggestion(1, at, at + 1, "")))
    return " ".join([apply(latex, edits), *(closer for _, closer in reversed(waiting))])


@cache
def shown(name):
    name = name.removeprefix("\\left").removeprefix("\\right") if name not in CHARACTERS else name
    return name[1:] if name in FUNCTIONS else name if name in CHARACTERS and name not in ".," else ""


def outline(latex):
    """The symbols alone, so that formulas which differ in fonts, layout or punctuation count as one."""
    return "".join(map(shown, names_of(latex)))


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--text", type=Path)
    parser.add_argument("--model", type=Path, default=DEFAULT_CORRECTOR)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    files = arguments.text.glob("*.txt*") if arguments.text else []
    seen = {outline(line) for file in files for _, line in numbered_lines(file)}
    opened = open_corrector(arguments.model)
    opened = replace(opened, critic=cache(opened.critic))
    menders = {gate: replace(opened, gates=opened.gates.choose(gate)) for gate in GATES}

    print("| Labels | Seen in the text | Unseen | Untouched, confidence gate | Untouched, BLEU gate |")
    for folder in arguments.folders:
        labels = labels_of(folder)
        unseen = [label for label in labels if outline(label) not in seen]
        kept = [sum(mend(label)["latex"] == label for label in unseen) for mend in menders.values()]
        shares = " | ".join(f"{count / len(unseen):.1%} ({len(unseen) - count} changed)" for count in kept)
        sizes = f"{len(labels) - len(unseen):,} | {len(unseen):,}"
        print(f"| `{folder.parent.name}/{folder.name}` | {sizes} | {shares} |")

    counts = defaultdict(Counter)
    for trial, damage in unbalanced(labels_of(arguments.folders[0]), arguments.seed):
        name = damage.name or names_of(trial.truth)[damage.first]
        kind = f"{'Brace' if name in '{}' else 'Delimiter'} {'added' if damage.name else 'lost'}"
        results = {gate: mend(trial.latex)["latex"] for gate, mend in menders.items()}
        for row in (kind, "All", *["Unseen"] * (outline(trial.truth) not in seen)):
            counts[row]["labels"] += 1
            for method, latex in (results | {"rule": balance(trial.latex)}).items():
                counts[row][method] += trial.accepts(latex)
                counts[row][method, "literal"] += names_of(latex) == names_of(trial.truth)
    print("\n| Damage | Labels | Confidence gate (literally) | BLEU gate | Balancing rule |")
    for row, own in sorted(counts.items()):
        total = own["labels"]
        cells = (f"{own[way] / total:.1%} ({own[way, 'literal'] / total:.1%})" for way in (*GATES, "rule"))
        print(f"| {row} | {total:,} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
