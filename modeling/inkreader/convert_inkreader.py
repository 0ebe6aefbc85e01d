"""Convert between a model folder and the bare weights file that the prototype's trainer reads and writes.

python -m glyphwise.modeling.inkreader.convert_inkreader model.safetensors FOLDER
python -m glyphwise.modeling.inkreader.convert_inkreader FOLDER model.safetensors
"""

import argparse
import re
from pathlib import Path

from safetensors.torch import load_file, save_file

from glyphwise.ink.preparation import GLYPH_HEIGHT
from glyphwise.modeling.inkreader.configuration_inkreader import SIZES, InkReaderConfig
from glyphwise.modeling.inkreader.modeling_inkreader import InkReaderForConditionalGeneration
from glyphwise.processing.image_processing_inkreader import InkReaderImageProcessor
from glyphwise.processing.processing_inkreader import InkReaderProcessor
from glyphwise.processing.tokenization_latex import LatexTokenizer

_RENAMES = {
    r"cross_attention\.query": "ask",
    r"cross_attention\.out": "answer",
    r"(layers|attention|cross_attention|feed_forward)\.": "",
    r"^(en|de)coder\.(?=stem|embed|head)": "",
}


def _bare_name(name: str) -> str:
    for pattern, replacement in _RENAMES.items():
        name = re.sub(pattern, replacement, name)
    return name


def from_bare_weights(file: Path, folder: Path, glyph_height: float = GLYPH_HEIGHT) -> None:
    """Write a whole model folder, whose weights are stored in half precision and load in single."""
    bare = load_file(file)
    configs = {config.hidden_size: config for config in (InkReaderConfig(**size) for size in SIZES.values())}
    model = InkReaderForConditionalGeneration(configs[bare["embed.weight"].shape[1]])
    weights = {name: bare[_bare_name(name)].half() for name in model.state_dict()}
    model.load_state_dict(weights)
    model.save_pretrained(folder, state_dict=weights)
    processor = InkReaderProcessor(InkReaderImageProcessor(glyph_height), LatexTokenizer.from_vocabulary())
    processor.save_pretrained(folder)


def to_bare_weights(folder: Path, file: Path) -> None:
    weights = load_file(folder / "model.safetensors")
    save_file({_bare_name(name): weight for name, weight in weights.items()}, file)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("source", type=Path)
    parser.add_argument("target", type=Path)
    parser.add_argument("--glyph-height", type=float, default=GLYPH_HEIGHT, help="choose it on dev data")
    arguments = parser.parse_args()
    if arguments.source.is_dir():
        to_bare_weights(arguments.source, arguments.target)
    else:
        from_bare_weights(arguments.source, arguments.target, arguments.glyph_height)
