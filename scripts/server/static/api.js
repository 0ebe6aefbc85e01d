// Calls to the server. A failure is an Error whose message is fit to show.

async function call(path, options) {
  let response, answer;
  try {
    response = await fetch(`api/${path}`, options);
    answer = await response.json();
  } catch (cause) {
    throw Object.assign(new Error("the server does not answer", { cause }), { isPassing: true });
  }
  if (!response.ok) throw Object.assign(new Error(answer.error), { isPassing: response.status === 503 });
  return answer;
}

function post(path, value, signal) {
  const headers = { "Content-Type": "application/json" };
  return call(path, { method: "POST", headers, body: JSON.stringify(value), signal });
}

export const health = () => call("health");
export const read = (body, signal) => call("read?top_k=4&doubts=true", { method: "POST", body, signal });
export const convert = async (latex, format) => (await post("convert", { latex, format })).text;

/** Return a `<math>` element. The server has reduced it to layout and text. */
export async function render(latex, signal) {
  const { mathml } = await post("preview", { latex }, signal);
  return new DOMParser().parseFromString(mathml, "text/html").querySelector("math");
}

/** Work of which only the latest counts: taking a new signal aborts the one before. */
export class Latest {
  #controller = new AbortController();

  next() {
    this.#controller.abort();
    this.#controller = new AbortController();
    return this.#controller.signal;
  }
}
