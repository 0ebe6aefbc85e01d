// Elements are only ever built from nodes and strings, so no text can turn into markup.

export const $ = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const sentence = (cause) => `${cause[0].toUpperCase()}${cause.slice(1)}.`;

/** Round down, so that 100% and the bands' edges are never claimed falsely. */
export const percent = (score) => `${Math.floor(score * 100 + 1e-9)}%`;
