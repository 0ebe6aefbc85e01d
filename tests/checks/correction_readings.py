"""Print exact match with and without the corrector, and the time that it takes beside the reading's.

    python tests/checks/correction_readings.py FOLDER... [--weaker MODEL] [--model FOLDER]

Each picture is read once and then corrected, on one thread. Times are medians of that thread's CPU time.
The bundled InkReader reads as usual. A weaker one gets one greedy look, as it would be unsure of everything.
"""

import argparse
import time
from dataclasses import replace
from functools import cache
from pathlib import Path
from statistics import median

from glyphwise.correcting.folder import DEFAULT_CORRECTOR
from glyphwise.hub_configs import DEFAULT_READER, find_model
from glyphwise.reading.folder import load_reader
from glyphwise.reading.ink_engine import InkEngine
from glyphwise.reading.search import Search
from glyphwise.reading.voting import Candidate
from glyphwise.scripts.correct import open_corrector
from glyphwise.scripts.options import limit_image_libraries
from glyphwise.scripts.training.corrector.trials import outcomes, readings_of


class OneLook(InkEngine):
    def _transcribe(self, ink, cells, top_k):
        found = Search(self.backend, self.lexicon, cells).greedy()
        candidate = Candidate(found.ids, found.steps[None], found.finished)
        return [self._transcript(candidate, candidate.support)]


class Timed:
    """A reader that corrects each reading at once, so that both are timed under the same load."""

    def __init__(self, reader, corrector):
        self.reader, self.corrector, self.reading, self.correcting = reader, corrector, [], []

    def read_many(self, pictures, threads):
        for picture in pictures:
            start = time.thread_time()
            result = self.reader.read(picture)
            middle = time.thread_time()
            self.corrector(result["latex"], result["doubts"])
            self.reading.append(middle - start)
            self.correcting.append(time.thread_time() - middle)
            yield result


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--weaker", type=find_model)
    parser.add_argument("--model", type=Path, default=DEFAULT_CORRECTOR)
    arguments = parser.parse_args()
    limit_image_libraries()
    corrector = open_corrector(arguments.model)
    timed_corrector, corrector = corrector, replace(corrector, critic=cache(corrector.critic))
    by_bleu = replace(corrector, gates=corrector.gates.choose("bleu"))
    print(
        "| Recognizer | Set | Pictures | Without | With | Mended | Broken | Text alone | BLEU gate "
        "| Reading, ms | Correcting, ms | Ratio |"
    )
    readers = {"InkReader": replace(load_reader(DEFAULT_READER), doubts=True)}
    if arguments.weaker:
        readers["Weaker"] = OneLook(**vars(load_reader(arguments.weaker)) | {"doubts": True})
    for name, reader in readers.items():
        for folder in arguments.folders:
            timed = Timed(reader, timed_corrector)
            trials = readings_of(timed, folder, 1)
            right, own = sum(trial.accepts(trial.latex) for trial in trials), outcomes(corrector, trials)
            bare = [trial._replace(doubts=None) for trial in trials]
            others = [outcomes(corrector, bare), outcomes(by_bleu, bare)]
            reading, correcting = 1000 * median(timed.reading), 1000 * median(timed.correcting)
            cells = [
                *(name, f"`{folder.parent.name}/{folder.name}`", f"{len(trials):,}"),
                *(f"{count / len(trials):.1%}" for count in (right, right + own["mended"] - own["broken"])),
                *(own["mended"], own["broken"]),
                *(f"{counts['mended']} / {counts['broken']}" for counts in others),
                *(f"{value:.2f}" for value in (reading, correcting, correcting / reading)),
            ]
            print(f"| {' | '.join(map(str, cells))} |", flush=True)


if __name__ == "__main__":
    main()
