"""Pass a reading through a corrector, and keep its other keys true."""

from collections.abc import Sequence

from glyphwise.correcting.corrector import Corrector
from glyphwise.correcting.edits import growth
from glyphwise.reading.results import Doubt, Reading


def mended(reading: Reading, corrector: Corrector, doubts: Sequence[Doubt], top_k: int) -> Reading:
    """A mended reading can be right only if the recognizer's own was wrong, and its score says so."""
    correction = corrector(reading["latex"], doubts)
    if not (edits := correction["edits"]):
        return reading
    result = reading.copy()
    result["latex"], result["score"] = correction["latex"], (1 - reading["score"]) * correction["score"]
    result["uncorrected"], result["edits"] = reading["latex"], edits
    if "alternatives" in reading:
        others = [other for other in reading["alternatives"] if other["latex"] != result["latex"]]
        result["alternatives"] = [
            {"latex": reading["latex"], "score": reading["score"]},
            *others[: top_k - 2],
        ]
    if "doubts" in reading:
        result["doubts"] = []
        for doubt in reading["doubts"]:
            if not any(edit["start"] < doubt["end"] and edit["end"] > doubt["start"] for edit in edits):
                shift = growth([edit for edit in edits if edit["end"] <= doubt["start"]])
                result["doubts"].append(
                    {**doubt, "start": doubt["start"] + shift, "end": doubt["end"] + shift}
                )
    return result
