"""Set formulas with KaTeX or MathJax under Node.js, and photograph sheets of them in Chromium."""

import json
import os
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from glyphwise.processing.drawing.renderers import (
    MAX_SIDE,
    TOO_LARGE,
    Order,
    Proof,
    Renderer,
    find_program,
    run_program,
)

_BROWSERS = "chromium", "chromium-browser", "google-chrome", "chrome"
_FLAGS = (
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync", "--disable-lcd-text", "--hide-scrollbars"),
    *("--force-device-scale-factor=1", "--virtual-time-budget=10000", "--dump-dom"),
)
_SHEET_ROWS = 10_000  # Pixels
_AREA_A_LETTER = 1.5  # In square ems, for each character of LaTeX; it only decides how full a sheet gets.

# Each package's `start` gives a function that returns a formula's HTML or throws.
_DRIVER = """
(async () => {
    const set = await start(require(process.argv[1]));
    const results = [];
    for (const [latex, display] of JSON.parse(require("fs").readFileSync(0, "utf8"))) {
        try {
            results.push({html: await set(latex, display)});
        } catch (error) {
            results.push({error: String(error.message)});
        }
    }
    console.log("\\n" + JSON.stringify(results));
})();
"""
_KATEX = """
const start = katex => (latex, displayMode) =>
    katex.renderToString(latex, {displayMode, output: "html", strict: "error"});
"""
# An SVG's own size is in ex, which would depend on the installed fonts. Its viewBox has 1,000 units an em.
_MATHJAX = """
const start = async mathjax => {
    const MathJax = await mathjax.init({
        loader: {load: ["input/tex", "output/svg", "[tex]/boldsymbol"]},
        tex: {
            packages: {"[+]": ["boldsymbol"], "[-]": ["noundefined"]},  // That one prints an unknown command.
            formatError: (jax, error) => { throw error; },
        },
        svg: {fontCache: "none", linebreaks: {inline: false}},
    });
    const adaptor = MathJax.startup.adaptor;
    return async (latex, display) => {
        const svg = adaptor.firstChild(await MathJax.tex2svgPromise(latex, {display}));
        if (adaptor.tags(svg, "text").length) throw new Error("MathJax's font lacks one of its symbols");
        const [, , width, height] = adaptor.getAttribute(svg, "viewBox").split(" ");
        adaptor.setAttribute(svg, "style", `width: ${width / 1000}em; height: ${height / 1000}em`);
        return adaptor.outerHTML(svg);
    };
};
"""
_PAGE = """<!doctype html>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src file: data: 'unsafe-inline'">
{head}
<style>
body {{ margin: 0; width: {width}px; display: flex; flex-wrap: wrap; align-items: start; background: white }}
body > div {{ flex: none; padding: 0.6em; white-space: nowrap }}
body > div > svg {{ display: block; overflow: visible }}
body .katex {{ font-size: 1em }}
body .katex-display {{ margin: 0 }}
</style>
<body>{cells}<script>
addEventListener("load", async () => {{
    document.body.offsetHeight;  // A layout, which asks for the fonts.
    await document.fonts.ready;
    if ([...document.fonts].some(font => font.status == "error")) return;
    const boxes = [...document.querySelectorAll("body > div")].map(cell => cell.getBoundingClientRect());
    const edges = boxes.map(box => [box.left, box.top, box.right, box.bottom].map(Math.round));
    document.body.dataset.boxes = JSON.stringify(edges);
}});
</script>
"""


class _BrowserRenderer(Renderer):
    def __init__(self, package: str, script: str) -> None:
        self.name, self._script, self._head = package, script, ""
        self._node = find_program(["node"], "nodejs npm")
        found = run_program([self._node, "-p", "require.resolve(process.argv[1])", package])
        if found.returncode:
            raise ValueError(f"Node.js finds no {package} from here or NODE_PATH; run: npm install {package}")
        self._main = Path(found.stdout.strip())
        self._browser = find_program(_BROWSERS, "chromium")

    def typeset(self, orders: Sequence[Order]) -> list[Proof]:
        formulas = json.dumps([(order.latex, order.is_display) for order in orders])
        done = run_program([self._node, "-e", self._script + _DRIVER, str(self._main)], text=formulas)
        if done.returncode or not (answer := done.stdout.rstrip().rpartition("\n")[2]).startswith("[{"):
            cause = re.search(r"^\w*Error.*", done.stderr, re.MULTILINE)
            advice = f"run: npm install {self.name}@latest"
            raise OSError(f"{self.name} fails ({cause[0] if cause else 'it gives no answer'}); {advice}")
        results = json.loads(answer)
        proofs: dict[int, Proof] = {at: each["error"] for at, each in enumerate(results) if "error" in each}
        # Neighbours of one size waste less of a sheet.
        waiting = sorted(set(range(len(orders))) - set(proofs), key=lambda at: orders[at].em)
        while waiting:
            areas = np.cumsum([_area(orders[at]) for at in waiting])
            places = waiting[: int(np.searchsorted(areas, MAX_SIDE * _SHEET_ROWS)) + 1]
            rows = min(_SHEET_ROWS, MAX_SIDE + int(areas[len(places) - 1]) // MAX_SIDE)
            cells = [(results[at]["html"], orders[at].em) for at in places]
            for at, proof in zip(places, photograph(self._browser, cells, rows, self._head), strict=True):
                if proof is not None:
                    proofs[at] = proof
            waiting = [at for at in waiting if at not in proofs]
        return [proofs[at] for at in range(len(orders))]


def _area(order: Order) -> float:
    return (len(order.latex) + 10) * _AREA_A_LETTER * order.em**2


class KatexRenderer(_BrowserRenderer):
    def __init__(self) -> None:
        super().__init__("katex", _KATEX)
        if not (style := self._main.with_name("katex.css")).is_file():
            raise ValueError(f"{style} is missing; run: npm install katex")
        self._head = f'<link rel="stylesheet" href="{style.as_uri()}">'
        self.terms = {"KaTeX's fonts": "MIT"}


class MathjaxRenderer(_BrowserRenderer):
    def __init__(self) -> None:
        super().__init__("mathjax", _MATHJAX)
        self.terms = {"MathJax's fonts": "Apache-2.0"}


def photograph(
    browser: str, cells: Sequence[tuple[str, float]], rows: int, head: str = ""
) -> list[Proof | None]:
    """Return a picture of each piece of HTML at its em, or None if it ends below `rows` pixels."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        page, shot = Path(folder, "sheet.html"), Path(folder, "sheet.png")
        body = "".join(f'<div style="font-size: {em:.2f}px">{html}</div>' for html, em in cells)
        page.write_text(_PAGE.format(head=head, width=MAX_SIDE, cells=body), encoding="utf-8")
        flags = [*_FLAGS, f"--user-data-dir={Path(folder, 'profile')}", f"--window-size={MAX_SIDE},{rows}"]
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            flags.append("--no-sandbox")  # Chromium does not start as root without it.
        done = run_program([browser, *flags, f"--screenshot={shot}", page.as_uri()])
        if not (boxes := re.search(r'<body data-boxes="(.*?)"', done.stdout)) or not shot.is_file():
            cause = (
                f"stopped with status {done.returncode}" if done.returncode else "could not load the sheet"
            )
            raise OSError(f"{Path(browser).name} {cause}; it must be able to read {tempfile.gettempdir()}")
        with Image.open(shot) as picture:
            sheet = np.asarray(picture.convert("L"))
    proofs: list[Proof | None] = []
    for left, top, right, bottom in json.loads(boxes[1]):
        if right > sheet.shape[1] or bottom - top > min(MAX_SIDE, len(sheet)):
            proofs.append(TOO_LARGE)
        else:
            proofs.append(sheet[top:bottom, left:right].copy() if bottom <= len(sheet) else None)
    return proofs
