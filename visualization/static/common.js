// Colours, and small helpers for the DOM and for canvases.

// Okabe and Ito's colours, as in analysis/figures/colours.py.
const BLUE = "#0072B2", ORANGE = "#E69F00", GREEN = "#009E73", VERMILION = "#D55E00";
const SKY = "#56B4E9", PURPLE = "#CC79A7", GREY = "#C4C9CF", INK = "#1c2733", MUTED = "#55616e", PLUM = "#8b3f6b";
const FONT = "system-ui, -apple-system, 'Segoe UI', Roboto, sans-serif";
const BRANCHES = ["Original", "Fork"];

const ABSENT = 255; // in a raster of bytes
const SHAPES = ["circle", "square", "star", "triangle"];

const calm = matchMedia("(prefers-reduced-motion: reduce)");

const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);
const clamp = (value, low, high) => Math.min(high, Math.max(low, value));
const rgb = (hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
const spaced = (name) => name.replaceAll("_", " ");
const titled = (name) => name[0].toUpperCase() + spaced(name.slice(1));

function number(value, digits = 2) {
  if (value === null || value === undefined) return "–";
  if (typeof value === "string") return value;
  if (Number.isNaN(value)) return "–";
  if (typeof value === "boolean") return value ? "yes" : "no";
  const text = Math.abs(value) >= 1e5 ? value.toExponential(1) : value.toFixed(digits);
  return text.replace(/^-(?=[0.]*$)/, "").replace("-", "−");
}

/** As few digits as will do, for the end of a scale or a count. */
const brief = (value) => (Number.isInteger(value) ? number(value, 0) : typeof value === "number" ? `${Number(value.toPrecision(4))}`.replace("-", "−") : number(value));

/** The byte that colours a number on a scale. */
const grade = (value, [low, high]) => (Number.isNaN(value) ? ABSENT : Math.round(clamp((value - low) / (high - low), 0, 1) * (ABSENT - 1)));

/** Widens `range` to take in `values`. */
function widen(range, values) {
  for (const value of values) if (Number.isFinite(value)) (range[0] = Math.min(range[0], value)), (range[1] = Math.max(range[1], value));
  return range;
}

/** The colour and shape for each entry of a legend, and the colour of each byte of a raster. */
function paletteOf(look) {
  const colours = look.graded ? [ORANGE, BLUE] : look.colours;
  const shapes = colours.map((_, at) => (look.graded ? "circle" : look.legend.length > 2 ? SHAPES[at % SHAPES.length] : ["circle", colours[1] === ORANGE ? "star" : "square", "triangle"][at]));
  const [low, middle, high] = [ORANGE, "#d3d6da", BLUE].map(rgb); // the new idea is blue, as in the paper
  const bytes = Array.from({ length: 256 }, (_, byte) => {
    if (byte === ABSENT) return [255, 255, 255];
    if (!look.graded) return rgb(colours[byte] === GREY ? "#e3e7eb" : (colours[byte] ?? colours.at(-1)));
    const share = Math.min(1, Math.abs(byte - 127) / 110);
    return middle.map((part, at) => Math.round(part + share * ((byte < 128 ? low : high)[at] - part)));
  });
  return { colours, shapes, bytes, css: bytes.map((parts) => `rgb(${parts})`) };
}

/** An element. Children that are strings become text, never markup. */
function h(tag, attributes = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(key, value === true ? "" : value);
  }
  return fill(element, ...children);
}

function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

const button = (label, onclick, style = "") => h(`button${style}`, { type: "button", onclick }, label);
const control = (name, onclick, style = "") => button([icon(name.toLowerCase()), h("span.word", {}, name)], onclick, style);
const row = (cells, tag = "td") => h("tr", {}, cells.map((cell) => h(tag, {}, cell)));

function select(label, options, onchange = () => {}) {
  const items = options.map(([value, text]) => h("option", { value }, text));
  return h("select", { "aria-label": label, onchange: (event) => onchange(event.target.value) }, items);
}

const ICONS = {
  play: "M7 4.5v15l12-7.5z",
  pause: "M8 5v14M16 5v14",
  step: "M6 5.5v13l9-6.5zM19 5v14",
  reset: "M4 4v6h6M4.5 10a8 8 0 1 1 .6 5.5",
  undo: "M9 5 4 10l5 5M4 10h10a5 5 0 0 1 0 10h-3",
  redo: "M15 5l5 5-5 5M20 10H10a5 5 0 0 0 0 10h3",
  link: "M10 14a4 4 0 0 0 6 0l3-3a4 4 0 0 0-6-6l-1 1M14 10a4 4 0 0 0-6 0l-3 3a4 4 0 0 0 6 6l1-1",
  fork: "M3 12h6c4 0 3-6 7-6h5M9 12c4 0 3 6 7 6h5",
  Lessons: "M12 6.5C10 5 7 4.5 3 5v13c4-.5 7 0 9 1.5 2-1.5 5-2 9-1.5V5c-4-.5-7 0-9 1.5v13",
  Settings: "M4 7h16M4 17h16M9 4v6M15 14v6",
  Why: "M8.5 8.5a3.5 3.5 0 1 1 5 3.2c-1 .6-1.5 1.2-1.5 2.8M12 19v.1",
  Intervene: "M13 3 5 13.5h6L10 21l9-11h-6z",
  Analyse: "M4 4v16h16M8 15l4-6 3 3 5-6",
  Compare: "M4 8h10M4 5.5v5M14 5.5v5M10 16h10M10 13.5v5M20 13.5v5",
  Save: "M12 4v11M7.5 11l4.5 4.5 4.5-4.5M5 20h14",
};

function icon(name) {
  const make = (tag) => document.createElementNS("http://www.w3.org/2000/svg", tag);
  const svg = make("svg"), path = svg.appendChild(make("path"));
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", ICONS[name]);
  return svg;
}

/** A cleared context that draws in CSS pixels, with its width and height. */
function surface(canvas, width = canvas.clientWidth, height = canvas.clientHeight) {
  const scale = window.devicePixelRatio || 1;
  const [across, down] = [width, height].map((length) => Math.round(length * scale));
  if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, { width: across, height: down });
  const pen = canvas.getContext("2d");
  pen.setTransform(scale, 0, 0, scale, 0, 0);
  pen.clearRect(0, 0, width, height);
  return [pen, width, height];
}

/** Writes `text`, and returns its width. */
function write(pen, text, x, y, { colour = MUTED, align = "left", size = 12, bold = false, most, halo } = {}) {
  Object.assign(pen, { fillStyle: colour, textAlign: align, textBaseline: "middle" });
  pen.font = `${bold ? 600 : 400} ${size}px ${FONT}`;
  if (halo) {
    Object.assign(pen, { strokeStyle: "#fff", lineWidth: 4, lineJoin: "round" });
    pen.strokeText(text, x, y, most);
  }
  pen.fillText(text, x, y, most);
  return pen.measureText(text).width;
}

function line(pen, x1, y1, x2, y2, colour, width = 1, dash = []) {
  Object.assign(pen, { strokeStyle: colour, lineWidth: width });
  pen.setLineDash(dash);
  pen.beginPath();
  pen.moveTo(x1, y1);
  pen.lineTo(x2, y2);
  pen.stroke();
  pen.setLineDash([]);
}

/** `text`, cut short if it is wider than `room` in the pen's font. */
function fitted(pen, text, room) {
  let shown = text;
  for (let length = text.length - 1; length > 0 && pen.measureText(shown).width > room; length--) shown = `${text.slice(0, length)}…`;
  return shown;
}

/** What the server's `encode` made. */
function decode(text, buffers) {
  const types = { float32: Float32Array, uint16: Uint16Array, uint8: Uint8Array };
  return JSON.parse(text, (_, value) => {
    if (value?.$buffer === undefined) return value;
    const { buffer, byteOffset, byteLength } = buffers[value.$buffer];
    return new types[value.type](buffer.slice(byteOffset, byteOffset + byteLength));
  });
}
