// A cursor on each plan, for the pointer and the keyboard alike. The server does the rest.

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const ZOOM_KEYS = { "+": 1.5, "=": 1.5, "-": 1 / 1.5 };
const LARGEST_ZOOM = 40;
const REST_MS = 150; // a held key says only where it stops

class Plan {
  constructor(root) {
    this.window = root.querySelector(".window");
    this.svg = root.querySelector("svg");
    this.readout = root.querySelector(".readout");
    this.box = this.svg.viewBox.baseVal;
    this.field = document.getElementById(root.dataset.field);
    this.wordsAddress = root.dataset.words;
    // `flip` is -1 where y runs up the page. The cursor is kept in the SVG's own axes.
    [this.step, this.flip, this.most] = ["step", "flip", "most"].map((name) => Number(root.dataset[name]));
    this.zoom = 1;
    const middle = [this.box.x + this.box.width / 2, this.box.y + this.box.height / 2];
    this.at = this.points().at(-1) ?? middle.map((value) => Math.round(value / this.step) * this.step);

    this.svg.addEventListener("click", (event) => this.click(event));
    this.window.addEventListener("keydown", (event) => this.press(event));
    this.window.addEventListener("focus", () => this.window.matches(":focus-visible") && this.moveTo(this.at));
    this.field?.addEventListener("input", () => this.drawPoints());
    root.querySelector("[data-unpick]")?.addEventListener("click", () => this.unpick());
    for (const button of root.querySelectorAll("[data-zoom]")) {
      button.addEventListener("click", () => this.zoomBy(Number(button.dataset.zoom)));
    }
    new ResizeObserver(() => this.resize()).observe(this.window);
    this.drawPoints();
  }

  lines() {
    return (this.field?.value ?? "").split("\n").filter((line) => line.trim());
  }

  points() {
    const pairs = this.lines().map((line) => line.trim().split(/[\s,;]+/).map(Number));
    return pairs.filter((pair) => pair.length === 2 && pair.every(Number.isFinite)).map(([x, y]) => [x, y * this.flip]);
  }

  position() {
    const places = this.step < 1 ? 2 : 0;
    return [this.at[0], this.at[1] * this.flip].map((value) => Number(value.toFixed(places)));
  }

  click(event) {
    const point = new DOMPoint(event.clientX, event.clientY).matrixTransform(this.svg.getScreenCTM().inverse());
    this.moveTo([point.x, point.y]);
    this.pick();
  }

  press(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key in ARROWS) {
      const step = this.step * (event.shiftKey ? 10 : 1);
      this.moveTo(this.at.map((value, axis) => value + step * ARROWS[event.key][axis]));
      this.showCursor("nearest");
    } else if (event.key in ZOOM_KEYS) this.zoomBy(ZOOM_KEYS[event.key]);
    else if (event.key === "Enter" || event.key === " ") this.pick();
    else if (event.key === "Backspace" && this.field) this.unpick();
    else return;
    event.preventDefault();
  }

  moveTo([x, y]) {
    const within = (value, least, size) => Math.min(Math.max(value, least), least + size);
    this.at = [within(x, this.box.x, this.box.width), within(y, this.box.y, this.box.height)];
    const cursor = this.svg.querySelector(".cursor");
    cursor.setAttribute("transform", `translate(${this.at})`);
    cursor.setAttribute("visibility", "visible");
    this.describe("");
  }

  describe(opening) {
    const [x, y] = this.position();
    clearTimeout(this.timer);
    const timer = (this.timer = setTimeout(async () => {
      const words = this.wordsAddress ? (await ask(`${this.wordsAddress}?x=${x}&y=${y}`)).words : "";
      if (timer === this.timer) this.readout.textContent = `${opening}${x}, ${y}. ${words}`;
    }, REST_MS));
  }

  pick() {
    if (!this.field) return;
    const kept = this.lines().length < this.most ? this.lines() : [];
    this.write([...kept, this.position().join(", ")]);
    this.describe(`Picked point ${kept.length + 1} at `);
  }

  unpick() {
    this.write(this.lines().slice(0, -1));
    clearTimeout(this.timer);
    this.timer = null;
    this.readout.textContent = `Points left: ${this.lines().length}.`;
  }

  write(lines) {
    this.field.value = lines.join("\n");
    this.field.dispatchEvent(new Event("input", { bubbles: true }));
  }

  drawPoints() {
    this.svg.querySelector(".picked").setAttribute("points", this.points().join(" "));
    const dots = this.points().map((point) => {
      const dot = document.createElementNS(this.svg.namespaceURI, "path");
      dot.setAttribute("d", `M${point}h0`);
      return dot;
    });
    this.svg.querySelector(".picks").replaceChildren(...dots);
  }

  zoomBy(factor) {
    this.zoom = Math.min(Math.max(this.zoom * factor, 1), LARGEST_ZOOM);
    this.resize();
    this.moveTo(this.at);
    this.showCursor("center");
  }

  resize() {
    const tallest = parseFloat(getComputedStyle(this.window).maxHeight) - 2;
    const width = this.zoom * Math.min(this.window.offsetWidth - 2, (tallest * this.box.width) / this.box.height);
    this.svg.style.width = `${Math.floor(width)}px`;
    this.svg.style.setProperty("--pixel", this.box.width / width);
  }

  showCursor(where) {
    this.svg.querySelector(".cursor").scrollIntoView({ block: where, inline: where });
  }
}

async function ask(address, options) {
  try {
    return await (await fetch(address, options)).json();
  } catch {
    return { words: "The editor gave no answer. Check that it is still running." };
  }
}

for (const root of document.querySelectorAll(".map")) new Plan(root);

// What has been typed is not lost by following a link.
for (const form of document.querySelectorAll("[data-guarded]")) {
  let isUnsaved = form.dataset.guarded === "unsaved";
  form.addEventListener("input", () => (isUnsaved = true));
  form.addEventListener("submit", () => (isUnsaved = false));
  form.querySelector("[data-leaves]")?.addEventListener("click", () => (isUnsaved = false));
  addEventListener("beforeunload", (event) => isUnsaved && event.preventDefault());
}
