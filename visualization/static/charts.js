// The time series. Only a window of steps is drawn, so a frame costs the same however long the run.

const WINDOW = 600, PIECE = 24, LEFT = 38, RIGHT = 12;
// The second line is thinner and darker, so that they differ without colour too.
const PENS = [[VERMILION, 2.4], ["#39434e", 1.4]];

/** What the viewer holds of one run: its set-up, its history so far, and the frame on show. */
class Branch {
  constructor(setup) {
    Object.assign(this, setup, { rows: 0, series: {}, ranges: {}, raster: [] });
  }

  take(frame) {
    for (const [name, values] of Object.entries(frame.series)) {
      const series = (this.series[name] ??= []), range = (this.ranges[name] ??= [0, 1]);
      values.forEach((value, at) => {
        series[frame.from + at] = value;
        range[0] = Math.min(range[0], value);
        range[1] = Math.max(range[1], value);
      });
    }
    const size = this.names.length;
    for (let at = 0; frame.raster && at < frame.rows - frame.from; at++) {
      this.raster[frame.from + at] = frame.raster.subarray(at * size, (at + 1) * size);
    }
    Object.assign(this, { frame, rows: frame.rows });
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
    Object.assign(this, { page, branch, strip: h("canvas", { width: WINDOW + 1 }) });
    const drag = (event) => {
      if (!this.canvas.hasPointerCapture(event.pointerId)) return;
      const share = clamp((event.offsetX - LEFT) / (this.canvas.clientWidth - LEFT - RIGHT), 0, 1);
      page.player.seek(Math.min(Math.round(this.first + share * this.span), page.head));
    };
    this.canvas = h("canvas.charts", {
      role: "img", "aria-label": "The time series", title: "Drag to rewind", onpointermove: drag,
      onpointerdown: (event) => (this.canvas.setPointerCapture(event.pointerId), drag(event)),
    });
  }

  draw() {
    const [pen, width, height] = surface(this.canvas), { page, branch } = this;
    if (width < 100 || height < 100) return;
    [this.first, this.span] = page.window;
    const x = (this.x = (step) => LEFT + ((step - this.first) / this.span) * (width - LEFT - RIGHT));
    const charts = Object.entries(page.catalogue.look.charts), hasRaster = branch.raster.length > 0;
    const top = page.branches.some((each) => each.marks.length) || page.setup.fork_step ? 18 : 0, bottom = height - 20;
    const rasterShare = !hasRaster ? 0 : clamp(branch.names.length / 25, charts.length > 1 ? 0.85 : 0.3, 1.4);
    const lane = (bottom - top) / (charts.length + rasterShare);
    charts.forEach(([title, columns], at) => this.drawLane(pen, title, columns, top + at * lane, lane, width));
    if (hasRaster) this.drawRaster(pen, top + charts.length * lane, lane * rasterShare);
    const tick = Math.max(1, roundStep((this.span * 60) / (width - LEFT)));
    for (let step = Math.ceil(this.first / tick) * tick; step <= this.first + this.span; step += tick) {
      if (x(step) > LEFT + 20) write(pen, `${step}`, Math.min(x(step), width - 4 * `${step}`.length), height - 8, { align: "center" });
    }
    write(pen, "step", 2, height - 8);
    this.drawMarks(pen, bottom, width);
  }

  drawLane(pen, title, columns, top, height, width) {
    const { page, branch, x } = this, names = Object.keys(columns), small = width < 480 ? 12 : 13;
    const ranges = page.branches.flatMap((each) => names.map((name) => each.ranges[name]));
    const most = Math.max(...ranges.map((range) => range[1])), least = Math.min(...ranges.map((range) => range[0]));
    const unit = roundStep((most - least) / 10), digits = unit < 1 ? 1 : 0;
    const low = Math.floor(least / unit + 1e-4) * unit, high = Math.ceil(most / unit - 1e-4) * unit;
    const [upper, lower] = [top + 24, top + height - 6];
    const y = (value) => lower - ((value - low) / (high - low)) * (lower - upper);
    for (const value of [low, high]) {
      line(pen, LEFT, y(value), width - RIGHT, y(value), "#dde2e7");
      write(pen, number(value, digits), LEFT - 6, y(value), { align: "right", size: 11 });
    }
    const indent = width > 400 ? LEFT : 0;
    let at = indent + write(pen, title, indent, top + 11, { colour: INK, bold: true, size: small }) + 10;
    const last = Math.min(branch.rows - 1, this.first + this.span);
    names.forEach((name, index) => {
      const [colour, thickness] = this.penFor(name, index), series = branch.series[name];
      line(pen, at, top + 11, at + 12, top + 11, colour, thickness + 0.5);
      at += 16 + write(pen, columns[name], at + 16, top + 11, { size: small - 1 }) + 4;
      if (width > 400) write(pen, number(series[page.step]), at, top + 11, { colour: INK, size: small - 1 });
      at += width > 400 ? 38 : 4;
      // What lies ahead of the step on show is faint.
      for (const [from, to, alpha] of [[page.step, last, 0.22], [this.first, page.step, 1]]) {
        Object.assign(pen, { strokeStyle: colour, lineWidth: thickness, lineJoin: "bevel", globalAlpha: alpha });
        // Without a graphics card, many short paths are far quicker to draw than one long one.
        for (let start = from; start < to; start += PIECE) {
          pen.beginPath();
          for (let step = start; step <= Math.min(start + PIECE, to); step++) pen.lineTo(x(step), y(series[step]));
          pen.stroke();
        }
      }
      outline(pen, "circle", x(page.step), y(series[page.step]), 3);
      pen.fillStyle = colour;
      pen.fill();
    });
    this.drawCursor(pen, upper, lower);
  }

  /** A line takes the colour of what it counts: "chatting" that of Chat, and "stamina" that of the gauge. */
  penFor(name, index) {
    const { legend, gauge, graded } = this.page.catalogue.look;
    const entry = legend.findIndex((each) => name.startsWith(each.toLowerCase()));
    const own = gauge && name.endsWith(gauge[0]) ? GREEN : this.page.palette.colours[entry];
    const lead = graded && index === 0 ? this.page.palette.colours[1] : PENS[index][0];
    return [own ?? lead, PENS[index][1]];
  }

  drawRaster(pen, top, height) {
    const { page, branch, x } = this, size = branch.names.length, { look } = page.catalogue;
    write(pen, `Each agent's ${spaced(look.colour)}`, LEFT, top + 11, { colour: INK, bold: true, size: this.canvas.clientWidth < 480 ? 12 : 13 });
    const count = Math.min(branch.rows, this.first + this.span + 1) - this.first;
    if (count < 1) return;
    const image = new ImageData(count, size);
    for (let at = 0; at < count; at++) {
      const values = branch.raster[this.first + at], alpha = this.first + at > page.step ? 70 : 255;
      for (let agent = 0, cell = 4 * at; agent < size; agent++, cell += 4 * count) {
        const colour = page.palette.bytes[values[agent]];
        image.data[cell] = colour[0];
        image.data[cell + 1] = colour[1];
        image.data[cell + 2] = colour[2];
        image.data[cell + 3] = alpha;
      }
    }
    if (this.strip.height !== size) this.strip.height = size;
    this.strip.getContext("2d").putImageData(image, 0, 0);
    const [upper, tall] = [top + 22, height - 24];
    pen.imageSmoothingEnabled = false;
    pen.drawImage(this.strip, 0, 0, count, size, x(this.first - 0.5), upper, x(this.first + count) - x(this.first), tall);
    if (page.selected !== null && page.selected < size) {
      write(pen, "▶", Math.min(LEFT, x(this.first - 0.5)) - 3, upper + ((page.selected + 0.5) * tall) / size, { colour: VERMILION, align: "right", size: 10 });
    }
    this.drawCursor(pen, upper, upper + tall);
  }

  drawCursor(pen, upper, lower) {
    const { page, x } = this;
    for (const step of this.marks().keys()) line(pen, x(step), upper, x(step), lower, "#8b3f6b", 1.5, [4, 3]);
    if (page.step < page.head) line(pen, x(page.step), upper, x(page.step), lower, INK);
  }

  /** The labels at each step within the window. */
  marks() {
    const { setup, branches } = this.page, found = new Map();
    if (branches.length > 1 && setup.fork_step) found.set(setup.fork_step, ["fork"]);
    for (const { step, label } of this.branch.marks) found.set(step, [...(found.get(step) ?? []), label]);
    return new Map([...found].filter(([step]) => step >= this.first && step <= this.first + this.span));
  }

  drawMarks(pen, bottom, width) {
    let free = width; // from the right, so that the latest label is the one that is shown
    for (const [step, labels] of [...this.marks()].sort((one, other) => other[0] - one[0])) {
      const style = { colour: "#8b3f6b", bold: true }, at = this.x(step), text = labels.slice(-2).join("; ");
      write(pen, "▼", at, 9, { ...style, align: "center" });
      write(pen, "▲", at, bottom, { ...style, align: "center", size: 9 });
      pen.font = `600 12px ${FONT}`;
      const length = pen.measureText(text).width;
      if (at + 9 + length < free) write(pen, text, at + 9, 9, style), (free = at - 9);
      else if (at < free && at - 9 - length > 0) write(pen, text, at - 9, 9, { ...style, align: "right" }), (free = at - 18 - length);
    }
  }
}
