// A button for each format, which puts the editor's formula on the clipboard.

import { Latest, convert } from "./api.js";
import { $, element, sentence } from "./dom.js";

const TITLES = { latex: "LaTeX", markdown: "Markdown", mathml: "MathML", typst: "Typst" };

export class Copier {
  #editor;
  #copies = new Latest();

  constructor(editor) {
    this.#editor = editor;
  }

  offer(formats) {
    const button = (value) =>
      element("button", { type: "button", value, onclick: () => this.copy(value) }, TITLES[value] ?? value);
    $("formats").replaceChildren(...formats.map(button));
    this.reset();
  }

  /** Forget what was said about an earlier formula. */
  reset() {
    for (const button of $("formats").children) button.disabled = !this.#editor.latex.trim();
    $("copied").textContent = "";
    $("output").hidden = true;
    return this.#copies.next();
  }

  async copy(format) {
    const signal = this.reset();
    const { latex } = this.#editor;
    if (!latex.trim()) return;
    const text = format === "latex" ? Promise.resolve(latex) : convert(latex, format);
    const [converted, written] = await Promise.allSettled([text, write(text)]);
    if (signal.aborted) return;
    $("copied").className = converted.reason ? "problem" : "note";
    if (converted.reason) {
      $("copied").textContent = sentence(`not copied: ${converted.reason.message}`);
    } else if (written.reason) {
      // Browsers keep the clipboard from a page that another computer serves over plain HTTP.
      $("copied").textContent = "The browser withholds the clipboard. Copy the selected text.";
      Object.assign($("output"), { hidden: false, value: converted.value }).select();
    } else {
      $("copied").textContent = `Copied as ${TITLES[format] ?? format}.`;
    }
  }
}

/** Safari lets a page write only during the click, so the clipboard gets the promise of the text. */
async function write(text) {
  const { clipboard } = navigator;
  await clipboard.write([new ClipboardItem({ "text/plain": text.then(asBlob) })]);
}

const asBlob = (text) => new Blob([text], { type: "text/plain" });
