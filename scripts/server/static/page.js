// Takes a picture or a drawing, has it read, and shows the result.

import { Latest, health, read, render } from "./api.js";
import { Copier } from "./copy.js";
import { $, element, percent, sentence } from "./dom.js";
import { Editor } from "./editor.js";
import { Pad } from "./pad.js";

const PAUSE_MS = 350; // After a stroke, in case another follows.
const INVITATION = $("hint").cloneNode(true);

const readings = new Latest();
const editor = new Editor({ onEdit: edited });
const copier = new Copier(editor);
const pad = new Pad($("pad"), { onStart: () => begin(null), onEnd: readStrokes });
let choices = []; // The reading, then its alternatives.
let uploadBytes = Infinity;

function band(score) {
  return `score ${score >= 0.9 ? "high" : score >= 0.5 ? "middle" : "low"}`;
}

function say(message, { score, isProblem = false, retry = null } = {}) {
  Object.assign($("status"), { textContent: message, className: isProblem ? "problem" : "note" });
  Object.assign($("score"), { hidden: score === undefined, className: band(score), textContent: percent(score ?? 0) });
  Object.assign($("retry"), { hidden: !retry, onclick: retry });
}

/** Whatever the user does makes the answer to an earlier picture obsolete. */
function supersede() {
  $("result").ariaBusy = "false";
  return readings.next();
}

/** Put a file on the stage, or the pad if there is none. */
function begin(file) {
  if (file) pad.clear();
  URL.revokeObjectURL($("picture").src);
  $("picture").hidden = true;
  if (file) $("picture").src = URL.createObjectURL(file);
  else $("picture").removeAttribute("src");
  $("pad").hidden = Boolean(file);
  $("hint").replaceChildren(...INVITATION.cloneNode(true).childNodes);
  $("hint").hidden = Boolean(file) || pad.strokes.length > 0;
  $("name").textContent = file?.name ?? "";
  $("undo").disabled = !pad.strokes.length;
  return supersede();
}

function clear() {
  pad.clear();
  begin(null);
  show([]);
  say("");
}

function readFile(file) {
  submit(file, begin(file));
}

function readStrokes() {
  if (!pad.strokes.length) return clear();
  const signal = begin(null);
  const body = new Blob([JSON.stringify({ strokes: pad.strokes })], { type: "application/json" });
  setTimeout(() => signal.aborted || submit(body, signal), PAUSE_MS);
}

function undo() {
  if (!pad.strokes.length) return;
  pad.undo();
  readStrokes();
}

async function submit(body, signal) {
  $("result").ariaBusy = "true";
  say("Reading…");
  try {
    if (body.size > uploadBytes) throw new Error(`the file is over the limit of ${uploadBytes / 2 ** 20} MiB`);
    const reading = await read(body, signal);
    if (signal.aborted) return;
    show(reading.latex ? [reading, ...(reading.alternatives ?? [])] : []);
    if (!reading.latex) say("No formula was found in the picture.");
  } catch (error) {
    if (signal.aborted) return;
    show([]);
    const retry = error.isPassing ? () => submit(body, supersede()) : null;
    say(sentence(error.message), { isProblem: true, retry });
  }
  $("result").ariaBusy = "false";
}

function show(found) {
  choices = found;
  $("others").hidden = choices.length < 2;
  $("choices").replaceChildren(...(choices.length < 2 ? [] : choices.map(choiceButton)));
  const numbers = choices[0]?.equation_numbers;
  $("numbers").textContent = numbers ? `Left out as equation numbers: ${numbers.join(", ")}` : "";
  $("preview").replaceChildren();
  editor.set(choices[0]?.latex ?? "", choices[0]?.doubts);
  judge();
}

function choiceButton({ latex, score, doubts }) {
  const formula = element("span", { className: "formula" }, element("code", {}, latex));
  render(latex).then((math) => formula.replaceChildren(math), () => {}); // Failing that, the LaTeX stays.
  const onclick = () => {
    editor.set(latex, doubts);
    edited();
  };
  const badge = element("span", { className: band(score) }, percent(score));
  return element("button", { type: "button", title: latex, onclick }, badge, formula);
}

function edited() {
  supersede();
  judge();
}

/** Say how sure the editor's formula is. A score belongs only to the very text that was read. */
function judge() {
  const chosen = choices.find(({ latex }) => latex === editor.latex);
  [...$("choices").children].forEach((button, at) => (button.ariaPressed = String(choices[at] === chosen)));
  copier.reset();
  if (!chosen) say(choices.length ? "Edited" : "");
  else if (chosen.truncated) say("The reading was cut short. Try a smaller part.", { score: chosen.score, isProblem: true });
  else say(`chance that all of it is right${chosen.score < 0.9 ? "; check it against the picture" : ""}`, chosen);
}

async function pasteByButton() {
  try {
    for (const item of await navigator.clipboard.read()) {
      const type = item.types.find((name) => name.startsWith("image/"));
      if (type) return readFile(await item.getType(type));
    }
    say("The clipboard holds no picture.", { isProblem: true });
  } catch {
    say("The browser withholds the clipboard. Press Ctrl+V or ⌘V instead.", { isProblem: true });
  }
}

// Text that is pasted or dropped into the editor is left to the editor.
document.addEventListener("paste", (event) => {
  const { files, types } = event.clipboardData;
  if (event.target === $("latex") && (types.includes("text/plain") || !files.length)) return;
  event.preventDefault();
  if (files.length) readFile(files[0]);
  else say("The clipboard holds no picture.", { isProblem: true });
});
document.addEventListener("dragover", (event) => {
  const hasFiles = event.dataTransfer.types.includes("Files");
  if (hasFiles || event.target !== $("latex")) event.preventDefault();
  document.body.classList.toggle("dropping", hasFiles);
});
document.addEventListener("dragleave", () => document.body.classList.remove("dropping"));
document.addEventListener("drop", (event) => {
  document.body.classList.remove("dropping");
  const { files } = event.dataTransfer;
  if (event.target === $("latex") && !files.length) return;
  event.preventDefault();
  if (files.length) readFile(files[0]);
  else say("That was not a file. Save or copy the picture first.", { isProblem: true });
});
document.addEventListener("keydown", (event) => {
  if (!(event.ctrlKey || event.metaKey) || event.shiftKey) return;
  if (event.key === "Enter") copier.copy("latex");
  else if (event.key === "z" && event.target !== $("latex")) undo();
  else return;
  event.preventDefault();
});

$("picture").addEventListener("load", () => ($("picture").hidden = false));
$("picture").addEventListener("error", () => {
  Object.assign($("hint"), { hidden: false, textContent: "The browser cannot show this file." });
});
$("file").addEventListener("change", ({ target }) => {
  if (target.files.length) readFile(target.files[0]);
  target.value = ""; // So that the same file can be chosen again.
});
$("choose").addEventListener("click", () => $("file").click());
$("paste").addEventListener("click", pasteByButton);
$("undo").addEventListener("click", undo);
$("clear").addEventListener("click", clear);

try {
  const { formats, limits } = await health();
  uploadBytes = limits.upload_bytes;
  $("latex").maxLength = limits.latex_characters;
  copier.offer(formats);
} catch (error) {
  say(sentence(error.message), { isProblem: true, retry: () => location.reload() });
}
