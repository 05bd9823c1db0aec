// The time series. Only a window of steps is drawn, so a frame costs the same however long the run.

const WINDOW = 600, PIECE = 24, RIGHT = 12, TEXT_LINE = 16, LEAST_PLOT = 32, NAMED_ROW = 12;
// The second line is thinner and darker, so that they differ without colour too.
const PENS = [[VERMILION, 2.4], ["#39434e", 1.4], [GREEN, 1.8], [SKY, 1.8], [PURPLE, 1.8]];

/** What the viewer holds of one run: its set-up, its history so far, and the frame on show. */
class Branch {
  constructor(setup) {
    Object.assign(this, setup, setup.people, { rows: 0, series: {}, ranges: {}, raster: [], extent: [Infinity, -Infinity] });
    // Names that are too long to go inside an agent need seats in rows, unless they are few.
    this.named = 4 * (this.labels?.filter((label) => label.length > 2).length ?? 0) > this.names.length;
  }

  take(frame) {
    for (const [name, values] of Object.entries(frame.series)) {
      const series = (this.series[name] ??= []);
      values.forEach((value, at) => (series[frame.from + at] = value));
      widen((this.ranges[name] ??= [0, 1]), values);
    }
    if (!frame.raster) Object.assign(this, { raster: [], everyone: null });
    if (frame.raster instanceof Float32Array) widen(this.extent, frame.raster);
    this.everyone = frame.everyone ?? this.everyone; // all who were ever present, who have a row each
    const size = this.everyone?.names.length;
    for (let at = 0; frame.raster && at < frame.rows - frame.from; at++) {
      this.raster[frame.from + at] = frame.raster.subarray(at * size, (at + 1) * size);
    }
    Object.assign(this, { rows: frame.rows, hasEnded: frame.has_ended });
    this.show(frame);
  }

  /** Those who are present, with their places, come with a frame if they are not as at the start. */
  show(frame) {
    Object.assign(this, frame.people ?? this.people, { frame });
  }

  /** The parameters in force at `step`. */
  values(step) {
    return Object.assign({}, this.start, ...this.marks.filter((mark) => mark.step <= step).map((mark) => mark.values));
  }
}

function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * [1, 2, 5, 10].find((factor) => factor * power >= least);
}

class ChartView {
  constructor(page, branch) {
    Object.assign(this, { page, branch, strip: h("canvas", { width: WINDOW + 1 }), tops: {}, terms: {} });
    this.canvas = h("canvas.charts", { role: "img", "aria-label": "The time series", title: "Drag to rewind" });
    this.frame = h("div.frame.series", {}, this.canvas);
    const drag = (event) => {
      const share = clamp((event.offsetX - this.left) / (this.canvas.clientWidth - this.left - RIGHT), 0, 1);
      page.player.seek(Math.min(Math.round(this.first + share * this.span), page.head));
    };
    // A finger rewinds only once it has moved sideways, since a swipe up or down is a scroll.
    let touched = null;
    this.canvas.onmousedown = (event) => event.detail === 1 && !touched && drag(event); // not the tail of a double click
    this.canvas.onpointerdown = (event) => {
      touched = event.pointerType === "touch" ? { x: event.clientX, y: event.clientY } : null;
      this.from = event.clientX;
      this.canvas.setPointerCapture(event.pointerId);
    };
    this.canvas.onpointermove = (event) => {
      const least = touched ? 12 + Math.abs(event.clientY - touched.y) : 2;
      if (!this.canvas.hasPointerCapture(event.pointerId) || Math.abs(event.clientX - this.from) < least) return;
      this.from = -Infinity;
      drag(event);
    };
  }

  /** Where each chart's title and keys go, on as many lines as they need, and the least height of each lane. */
  layOut(pen, width) {
    const { page, branch } = this, { look } = page.catalogue, size = (this.size = width < 480 ? 11.5 : 13);
    const measure = (text, weight = 400) => ((pen.font = `${weight} ${size}px ${FONT}`), pen.measureText(text).width);
    const labels = page.branches.flatMap((each) => each.everyone?.labels ?? []).filter((label) => label.length > 2);
    this.left = clamp(Math.max(0, ...labels.map((label) => (measure(label) * 10.5) / size)) + 8, width < 300 ? 30 : 38, Math.max(38, width / 2.6));
    const indent = (this.indent = width > 440 && this.left < 40 ? this.left : 0);
    const lanes = Object.entries(look.charts).map(([title, columns]) => {
      let at = indent + measure(title, 600) + 10, lines = 1;
      const keys = Object.entries(columns).map(([name, text]) => {
        const length = 16 + measure(`${text} −0.00`) + 4;
        if (at + length > width) (at = indent), lines++;
        return { name, text, x: (at += length) - length, y: (lines - 0.5) * TEXT_LINE + 2 };
      });
      return { title, keys, head: lines * TEXT_LINE + 8, least: LEAST_PLOT, share: 1 };
    });
    if (page.branches.some((each) => each.raster.length)) {
      const most = Math.max(...page.branches.map((each) => each.everyone?.labels?.length ?? 0));
      const least = labels.length ? most * NAMED_ROW : Math.max(LEAST_PLOT, most <= 8 ? most * 9 : 48);
      lanes.push({ title: look.rows_title, head: TEXT_LINE + 6, least, share: labels.length ? 0.3 : lanes.length > 1 ? 1 : 0.5 });
    }
    return lanes;
  }

  draw() {
    const { page } = this, width = this.canvas.clientWidth;
    if (width < 100) return;
    const shape = [width, ...page.branches.map((each) => each.everyone?.names.length)].join();
    if (shape !== this.shape) Object.assign(this, { width, shape, lanes: this.layOut(this.canvas.getContext("2d"), width) });
    const { lanes, left } = this, sum = (part) => lanes.reduce((total, lane) => total + part(lane), 0);
    let top = page.branches.some((each) => each.marks.length) || page.setup.fork_step ? 18 : 0;
    const needed = top + sum((lane) => lane.head + lane.least + 6) + 18;
    this.frame.style.minHeight = `${needed}px`;
    const [pen, , height] = surface(this.canvas), spare = (height - needed) / sum((lane) => lane.share);
    [this.first, this.span] = page.window;
    const x = (this.x = (step) => left + ((step - this.first) / this.span) * (width - left - RIGHT));
    this.marked = this.marks();
    for (const lane of lanes) {
      const upper = top + lane.head, lower = upper + lane.least + spare * lane.share;
      const length = write(pen, lane.title, this.indent, top + 10, { colour: INK, bold: true, size: this.size, most: width });
      this.explain(lane.title, `left: ${this.indent}px; top: ${Math.round(top)}px; width: ${Math.round(length)}px`);
      if (lane.keys) this.drawLane(pen, lane, top, upper, lower);
      else this.drawRaster(pen, upper, lower);
      for (const step of this.marked.keys()) line(pen, x(step), upper, x(step), lower, PLUM, 1.5, [4, 3]);
      if (page.step < page.head && this.shows(page.step)) line(pen, x(page.step), upper, x(page.step), lower, INK);
      this.tops[lane.title] = top;
      top = lower + 6;
    }
    const tick = Math.max(1, roundStep((this.span * 52) / (width - left)));
    for (let step = Math.ceil(this.first / tick) * tick; step <= this.first + this.span; step += tick) {
      if (x(step) > 50) write(pen, `${step}`, Math.min(x(step), width - 4 * `${step}`.length), height - 8, { align: "center", size: 11 });
    }
    write(pen, "step", 2, height - 8, { size: 11 });
    this.drawMarks(pen);
  }

  /** Lays a button over a title that is a term of art. */
  explain(title, place) {
    const term = title.toLowerCase();
    if (!Object.hasOwn(this.page.catalogue.terms ?? {}, term)) return;
    this.terms[title] ??= this.frame.appendChild(h("button.over", { "data-term": term, "aria-label": `Explain ${term}` }));
    if (this.terms[title].getAttribute("style") !== place) this.terms[title].setAttribute("style", place);
  }

  shows(step) {
    return step >= this.first && step <= this.first + this.span;
  }

  drawLane(pen, { keys }, top, upper, lower) {
    const { page, branch, x, left, size } = this;
    const ranges = page.branches.flatMap((each) => keys.map(({ name }) => each.ranges[name]));
    const most = Math.max(...ranges.map((range) => range[1])), least = Math.min(...ranges.map((range) => range[0]));
    const unit = roundStep((most - least) / 10), digits = unit < 1 ? 1 : 0;
    const low = Math.floor(least / unit + 1e-4) * unit, high = Math.ceil(most / unit - 1e-4) * unit;
    const y = (value) => lower - ((value - low) / (high - low)) * (lower - upper);
    for (const value of [low, high]) {
      line(pen, left, y(value), this.width - RIGHT, y(value), "#dde2e7");
      write(pen, number(value, digits), left - 5, y(value), { align: "right", size: 11, most: left - 5 });
    }
    const last = Math.min(branch.rows - 1, this.first + this.span), now = clamp(page.step, this.first, last), at = Math.min(page.step, branch.rows - 1);
    keys.forEach((key, index) => {
      const [colour, thickness] = this.penFor(key, index), series = branch.series[key.name], level = top + key.y;
      line(pen, key.x, level, key.x + 12, level, colour, thickness + 0.5);
      const length = write(pen, `${key.text} `, key.x + 16, level, { size });
      write(pen, number(series[at]), key.x + 16 + length, level, { colour: INK, size });
      // What lies ahead of the step on show is faint.
      for (const [from, to, alpha] of [[now, last, 0.22], [this.first, now, 1]]) {
        Object.assign(pen, { strokeStyle: colour, lineWidth: thickness * clamp(this.width / 450, 0.6, 1), lineJoin: "bevel", globalAlpha: alpha });
        // Without a graphics card, many short paths are far quicker to draw than one long one.
        for (let start = from; start < to; start += PIECE) {
          pen.beginPath();
          for (let step = start; step <= Math.min(start + PIECE, to); step++) pen.lineTo(x(step), y(series[step]));
          pen.stroke();
        }
      }
      outline(pen, "circle", x(at), y(series[at]), 3);
      pen.fillStyle = colour;
      if (this.shows(at)) pen.fill();
    });
  }

  /** A line takes the colour of what it counts: "chatting" that of Chat, and "stamina" that of the gauge. */
  penFor({ name, text }, index) {
    const { legend, gauge, graded } = this.page.catalogue.look;
    const states = legend.map((each) => each.toLowerCase().replace(/: yes$/, ""));
    const entry = states.includes(text) ? states.indexOf(text) : name.startsWith("share_") ? -1 : states.findIndex((each) => name.startsWith(each));
    const own = gauge && name.endsWith(gauge[0]) ? GREEN : graded ? undefined : this.page.palette.colours[entry];
    const lead = graded && index === 0 ? this.page.palette.colours[1] : PENS[index % PENS.length][0];
    return [own === GREY ? "#7d8791" : (own ?? lead), states.includes(text) ? 2.2 : PENS[index % PENS.length][1]];
  }

  drawRaster(pen, upper, lower) {
    const { page, branch, x } = this;
    if (!branch.raster.length) return write(pen, "Too many agents for a row each", this.left, upper + 10, { most: this.width - this.left });
    const { names, labels } = branch.everyone, size = names.length, tall = (lower - upper) / size, columns = this.span + 1;
    const isRaw = branch.raster[0] instanceof Float32Array;
    const image = new ImageData(columns, size); // always as wide as the window, so that its stripes stand still
    for (let at = 0; at < Math.min(branch.rows - this.first, columns); at++) {
      const values = branch.raster[this.first + at], alpha = this.first + at > page.step ? 70 : 255;
      for (let agent = 0, cell = 4 * at; agent < values.length; agent++, cell += 4 * columns) {
        const colour = page.palette.bytes[isRaw ? grade(values[agent], page.scale) : values[agent]];
        image.data[cell] = colour[0];
        image.data[cell + 1] = colour[1];
        image.data[cell + 2] = colour[2];
        image.data[cell + 3] = alpha;
      }
    }
    if (this.strip.height !== size) this.strip.height = size;
    this.strip.getContext("2d").putImageData(image, 0, 0);
    pen.imageSmoothingEnabled = false;
    const start = x(this.first - 0.5), edge = Math.min(this.left, start) - 4;
    pen.drawImage(this.strip, 0, 0, columns, size, start, upper, x(columns) - x(0), lower - upper);
    for (let agent = 0; agent < size; agent++) {
      const chosen = names[agent] === page.selected, label = labels && tall >= 9 ? labels[agent] : chosen && "▶";
      if (label) write(pen, label, edge, upper + (agent + 0.5) * tall, { align: "right", size: Math.min(10.5, Math.max(tall, 9)), most: edge, bold: chosen, colour: chosen ? VERMILION : INK });
      if (branch.named) line(pen, start, upper + agent * tall, this.width, upper + agent * tall, "#fff");
    }
  }

  /** The labels at each step within the window, in order. */
  marks() {
    const { setup, branches } = this.page, found = new Map();
    if (branches.length > 1 && setup.fork_step) found.set(setup.fork_step, ["fork"]);
    for (const { step, label } of this.branch.marks) found.set(step, [...(found.get(step) ?? []), label]);
    return new Map([...found].filter(([step]) => this.shows(step)).sort((one, other) => one[0] - other[0]));
  }

  /** Marks too close for a label each share one, which goes wherever there is more room. */
  drawMarks(pen) {
    const groups = [], style = { colour: PLUM, bold: true, size: 11.5 };
    for (const [step, labels] of this.marked) {
      const at = this.x(step);
      if (!groups.length || at - groups.at(-1).end > 90) groups.push({ start: at, labels: [] });
      Object.assign(groups.at(-1), { end: at }).labels.push(...labels);
      write(pen, "▼", at, 10, { ...style, align: "center", size: 9 });
    }
    let taken = 0;
    groups.forEach(({ start, end, labels: all }, at) => {
      const labels = all.length > 1 ? all.filter((label) => label !== "fork") : all;
      const before = start - 8 - taken, after = (groups[at + 1]?.start - 8 || this.width) - end - 8, more = labels.length > 1 ? ` +${labels.length - 1} more` : "";
      pen.font = `600 11.5px ${FONT}`;
      const rightward = after > Math.min(before, pen.measureText(labels.at(-1) + more).width);
      const text = fitted(pen, labels.at(-1), (rightward ? after : before) - pen.measureText(more).width) + more;
      const length = write(pen, text, rightward ? end + 8 : start - 8, 9, { ...style, align: rightward ? "left" : "right" });
      taken = end + 10 + (rightward ? length + 6 : 0);
    });
  }
}
