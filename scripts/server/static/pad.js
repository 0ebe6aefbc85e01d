// A canvas that records strokes of a mouse, pen or finger, as lists of [x, y].

export class Pad {
  strokes = [];
  #canvas;
  #pointer = null;

  constructor(canvas, { onStart, onEnd }) {
    this.#canvas = canvas;
    canvas.addEventListener("pointerdown", (event) => {
      if (event.button !== 0 || this.#pointer !== null) return; // A second finger, or a resting palm.
      this.#pointer = event.pointerId;
      canvas.setPointerCapture(event.pointerId);
      this.strokes.push([]);
      this.#extend(event);
      onStart();
    });
    canvas.addEventListener("pointermove", (event) => {
      if (event.pointerId === this.#pointer) this.#extend(event);
    });
    canvas.addEventListener("lostpointercapture", (event) => {
      if (event.pointerId !== this.#pointer) return;
      this.#pointer = null;
      onEnd();
    });
    new ResizeObserver(() => this.#paint()).observe(canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.#paint());
  }

  undo() {
    this.#keep(this.strokes.slice(0, -1));
  }

  clear() {
    this.#keep([]);
  }

  #keep(strokes) {
    this.strokes = strokes;
    this.#pointer = null;
    this.#paint();
  }

  #extend(event) {
    const { left, top } = this.#canvas.getBoundingClientRect();
    const samples = event.getCoalescedEvents?.() ?? [];
    for (const { clientX, clientY } of samples.length ? samples : [event]) {
      this.strokes.at(-1).push([clientX - left, clientY - top].map((value) => Math.round(value * 10) / 10));
    }
    this.#paint();
  }

  #paint() {
    const canvas = this.#canvas;
    canvas.width = canvas.clientWidth * devicePixelRatio; // This also wipes it.
    canvas.height = canvas.clientHeight * devicePixelRatio;
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.strokeStyle = getComputedStyle(canvas).color;
    pen.lineWidth = 2.5;
    pen.lineCap = pen.lineJoin = "round";
    for (const stroke of this.strokes) {
      pen.moveTo(stroke[0][0] - 0.01, stroke[0][1]); // A line of no length would leave no dot.
      for (const point of stroke) pen.lineTo(...point);
    }
    pen.stroke();
  }
}
