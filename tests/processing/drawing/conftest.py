import json
import lzma

import pytest
import yaml

from glyphwise.processing.drawing.fonts import installed_fonts
from glyphwise.processing.drawing.sources import TypefaceSource
from glyphwise.processing.drawing.studio import open_studio
from glyphwise.processing.drawing.typeface import open_typeface

MODERN = "latinmodern-math.otf"
# x + 1, in units of which a symbol has 64.
WRITTEN = {
    "id": "a-1",
    "writer": None,
    "latex": r"\mathrm{x} + 1",
    "strokes": [
        [0, 0, 50, 64],
        [50, 0, 0, 64],
        [80, 32, 130, 32],
        [105, 7, 105, 57],
        [150, 15, 170, 0, 170, 64],
    ],
    "symbols": [["x", [0, 1]], ["+", [2, 3]], ["1", [4]]],
}


@pytest.fixture(scope="session")
def fonts():
    files = installed_fonts()
    if MODERN not in files:
        pytest.skip("fonts-lmodern is not installed")
    return files


@pytest.fixture(scope="session")
def modern(fonts):
    return open_typeface(TypefaceSource(share=1, math=MODERN), fonts)


@pytest.fixture(scope="session")
def lay_materials(fonts, quadratic):
    """Fill a folder with one source of each sort. Only what has a `w`, or is written, restricts use."""

    def lay(folder):
        (folder / "free.txt").write_text("x+1\n\\frac{a}{b}=\\sqrt{2}\n\\unknown\n")
        (folder / "bound.txt.xz").write_bytes(lzma.compress(b"w^2\n1+x\n"))
        (folder / "pen.jsonl").write_text(json.dumps(WRITTEN) + "\n")
        for name, latex in (("renders", "R_{17}"), ("photos", "w_{17}")):
            (folder / name).mkdir()
            (folder / name / "a.png").write_bytes(quadratic.read_bytes())
            (folder / name / "labels.tsv").write_text(f"a.png\t{latex}\n")
        free = {"labelled_by": "this test", "terms": "CC0", "permissive": True}
        bound = {"labelled_by": "this test", "terms": "research use"}
        sources = {
            "shares": {"printed": 4, "synthetic": 6, "written": 2},
            "texts": {
                "free.txt": {"printed": 1, **free},
                "bound.txt.xz": {"printed": 1, "synthetic": 1, **bound},
            },
            "strokes": {"pen.jsonl": bound},
            "pictures": {
                "renders": {"kind": "printed", "share": 1, **free},
                "photos": {"kind": "written", "share": 1, **bound},
            },
            "fonts": {
                "Modern": {"package": "fonts-lmodern", "terms": "GUST", "permissive": True, "files": [MODERN]}
            },
            "typefaces": {"modern": {"share": 1, "math": MODERN}},
            "hands": {"proportions": "modern", "traced": ["modern"]},
        }
        (folder / "sources.yaml").write_text(yaml.safe_dump(sources))
        return folder

    return lay


@pytest.fixture
def materials(lay_materials, tmp_path):
    return lay_materials(tmp_path)


@pytest.fixture(scope="session")
def studio(lay_materials, tmp_path_factory):
    folder = lay_materials(tmp_path_factory.mktemp("materials"))
    return open_studio(folder, sources=folder / "sources.yaml")
