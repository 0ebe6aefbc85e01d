// The LaTeX field, with its doubtful tokens and its live preview.

import { Latest, render } from "./api.js";
import { $, element, percent, sentence } from "./dom.js";

export class Editor {
  #field = $("latex");
  #previews = new Latest();
  #text = "";
  #doubts = [];

  constructor({ onEdit }) {
    this.#field.addEventListener("input", () => {
      this.#show(surviving(this.#doubts, this.#text, this.latex));
      onEdit();
    });
  }

  get latex() {
    return this.#field.value;
  }

  set(latex, doubts = []) {
    this.#field.value = latex;
    this.#show(doubts.toSorted((a, b) => a.start - b.start));
  }

  #show(doubts) {
    [this.#text, this.#doubts] = [this.latex, doubts];
    const pieces = [];
    let done = 0;
    for (const { start, end } of doubts) {
      if (end <= done) continue;
      pieces.push(this.#text.slice(done, start), element("mark", {}, this.#text.slice(Math.max(start, done), end)));
      done = end;
    }
    $("marks").replaceChildren(...pieces, this.#text.slice(done));
    $("tokens").replaceChildren(...doubts.map((doubt) => this.#button(doubt)));
    $("doubts").hidden = !doubts.length;
    this.#preview();
  }

  #button({ token, start, end, score }) {
    const onclick = () => {
      this.#field.focus();
      this.#field.setSelectionRange(start, end);
    };
    const properties = { type: "button", title: "Select it in the LaTeX", onclick };
    return element("button", properties, element("mark", {}, token), ` ${percent(score)}`);
  }

  async #preview() {
    const signal = this.#previews.next();
    let math = "";
    let fault = "";
    try {
      if (this.latex.trim()) math = await render(this.latex, signal);
    } catch (error) {
      fault = sentence(`no preview: ${error.message}`);
    }
    if (signal.aborted) return;
    if (!fault) $("preview").replaceChildren(math); // Half-typed LaTeX leaves the last good one in view.
    $("preview").classList.toggle("stale", Boolean(fault));
    $("fault").textContent = fault;
    if (math) fit(math);
  }
}

/** Shrink a long formula to the preview's width, as far as it stays legible. Beyond that it scrolls. */
function fit(math) {
  const scale = (0.95 * $("preview").clientWidth) / math.getBoundingClientRect().width;
  if (scale < 1) math.style.fontSize = `max(${scale}em, 0.85rem)`;
}

/** Return the doubts that an edit did not touch, at their new places. */
function surviving(doubts, before, after) {
  const shorter = Math.min(before.length, after.length);
  let head = 0;
  let tail = 0;
  while (head < shorter && before[head] === after[head]) head++;
  while (head + tail < shorter && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const shift = after.length - before.length;
  return doubts.flatMap((doubt) => {
    if (doubt.end <= head) return [doubt];
    if (doubt.start < before.length - tail) return [];
    return [{ ...doubt, start: doubt.start + shift, end: doubt.end + shift }];
  });
}
