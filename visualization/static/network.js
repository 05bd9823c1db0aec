// The agents and what links them, on a canvas. Shape repeats colour, for those who cannot tell them apart.

function outline(pen, shape, x, y, radius) {
  pen.beginPath();
  if (shape === "circle") return pen.arc(x, y, radius, 0, 2 * Math.PI);
  if (shape === "square") return pen.roundRect(x - 0.88 * radius, y - 0.88 * radius, 1.76 * radius, 1.76 * radius, radius / 4);
  const [corners, outer, inner] = { star: [16, 1.2, 0.84], triangle: [3, 1.35, 1.35], diamond: [4, 1.45, 1.45] }[shape];
  for (let corner = 0; corner < corners; corner++) {
    const angle = (2 * Math.PI * corner) / corners, reach = radius * (corner % 2 ? inner : outer);
    pen.lineTo(x + reach * Math.sin(angle), y - reach * Math.cos(angle));
  }
  pen.closePath();
}

function drawAgent(pen, x, y, radius, { shape, colour, ringed, gauge }) {
  outline(pen, shape, x, y, radius);
  const bold = ringed || shape === "diamond";
  Object.assign(pen, { fillStyle: colour, strokeStyle: bold ? INK : "#fff", lineWidth: Math.min(bold ? 2.5 : 1.5, radius / 4) });
  pen.fill();
  if (bold || radius > 5) pen.stroke();
  if (gauge === undefined) return;
  pen.lineWidth = Math.max(2, radius / 7);
  for (const [share, ink] of [[1, "#e3e7eb"], [clamp(gauge, 0, 1), GREEN]]) {
    pen.beginPath();
    pen.arc(x, y, radius * 1.4, -Math.PI / 2, 2 * Math.PI * share - Math.PI / 2);
    pen.strokeStyle = ink;
    pen.stroke();
  }
}

function arrowhead(pen, x1, y1, x2, y2, size) {
  const angle = Math.atan2(y2 - y1, x2 - x1);
  for (const turn of [-0.45, 0.45]) {
    pen.moveTo(x2, y2);
    pen.lineTo(x2 - size * Math.cos(angle + turn), y2 - size * Math.sin(angle + turn));
  }
}

function legend({ look }, palette, hasTies) {
  const entry = (name, draw) => {
    const canvas = h("canvas", { "aria-hidden": "true" });
    draw(surface(canvas, 22, 22)[0]);
    return h("span", {}, canvas, name, h("span.end"));
  };
  const agent = (name, style, radius = 8) =>
    entry(name, (pen) => drawAgent(pen, 11, 11, radius, { shape: "circle", colour: "#fff", ...style }));
  return h("div.legend", {},
    look.legend.map((name, at) => agent(name, { shape: palette.shapes[at], colour: palette.colours[at] })),
    // A badge is drawn on white, since its bearer keeps the colour of its own state.
    Object.values(look.badges).map((name, at) => agent(name, at ? { ringed: true } : { shape: "diamond" }, at ? 7 : 6.5)),
    look.gauge && agent(look.gauge[1], { gauge: 0.7 }, 6),
    hasTies && entry("Tie", (pen) => line(pen, 1, 11, 21, 11, TIE, 1.5)),
    entry(look.links, (pen) => {
      line(pen, 1, 11, 21, 11, look.arrows ? INK : "#6b7885", look.arrows ? 1.5 : 3);
      if (look.arrows) arrowhead(pen, 1, 11, 21, 11, 7), pen.stroke();
    }));
}

const COLOUR_RESTS = 250, CALM_RESTS = 1000, GLIDE = 90; // milliseconds
const TIE = "#a9b4bf", SEAT = [76, 54]; // the least room for an agent with its name

/** Seats in rows, so that every name has room. Those who are near in `places` stay near. */
function seating(places, width, height) {
  const size = places.length / 2, order = [...Array(size).keys()].sort((one, other) => places[2 * one + 1] - places[2 * other + 1]);
  const across = clamp(Math.round(Math.sqrt((size * width) / height / 1.3)), Math.ceil(size / Math.max(1, Math.floor(height / SEAT[1]))), Math.max(1, Math.floor(width / SEAT[0])));
  const rows = Math.ceil(size / across), cell = [width / Math.ceil(size / rows), height / rows], points = [];
  for (let line = 0; line < rows; line++) {
    const members = order.slice(Math.round((line * size) / rows), Math.round(((line + 1) * size) / rows));
    members.sort((one, other) => places[2 * one] - places[2 * other]).forEach((agent, at) => {
      points[agent] = [width / 2 + (at - (members.length - 1) / 2) * cell[0], (line + 0.5) * cell[1] - 10];
    });
  }
  return { points, cell };
}

class NetworkView {
  constructor(page, branch) {
    Object.assign(this, { page, branch, names: [], points: [], colours: [], since: [] });
    this.canvas = h("canvas.network", { role: "img", "aria-label": "The agents and their links" });
    this.frame = h("div.frame", {}, this.canvas);
    this.canvas.onclick = (event) => this.agentAt(event) !== null && page.select(this.names[this.agentAt(event)], page.branches.indexOf(branch));
    this.canvas.onmousemove = (event) => {
      const agent = this.agentAt(event);
      this.canvas.style.cursor = agent === null ? "" : "pointer";
      this.canvas.title = agent === null ? "" : page.invitation(this.names[agent]);
    };
    // Where everyone can meet everyone, the ties say nothing, so agents stand with their camp.
    this.inCamps = page.catalogue.look.camps && branch.complete && !branch.named;
  }

  agentAt({ offsetX, offsetY }) {
    const distances = this.points.map((point) => (point ? Math.hypot(point[0] - offsetX, point[1] - offsetY) : Infinity));
    const least = Math.min(...distances);
    return least < this.radius + 14 ? distances.indexOf(least) : null;
  }

  /** Whoever is still here keeps their point and colour, wherever they now are in the list. */
  follow() {
    const { names, frame } = this.branch;
    if (names === this.names) return;
    const old = new Map(this.names.map((name, at) => [name, at])), kept = (values, fresh) => names.map((name, at) => values[old.get(name)] ?? fresh(at));
    Object.assign(this, { names, points: kept(this.points, () => null), colours: kept(this.colours, (at) => frame.colours[at]), since: kept(this.since, () => 0) });
  }

  /** An agent keeps each colour for a while, so that it cannot flash. Returns whether any changed, and any waits to. */
  hold() {
    const { colours } = this.branch.frame, now = performance.now();
    this.follow();
    let changed = false, waiting = false;
    colours.forEach((value, at) => {
      if (Object.is(value, this.colours[at])) return;
      if (now - this.since[at] < COLOUR_RESTS) waiting = true;
      else (this.colours[at] = value), (this.since[at] = now), (changed = true);
    });
    return { changed, waiting };
  }

  /** Where each agent belongs. It also sets their radius. */
  seats(width, height) {
    const { places, names, named } = this.branch, size = names.length;
    if (named) {
      const { points, cell } = seating(places, width, height);
      Object.assign(this, { cell, radius: clamp((Math.min(...cell) - 30) / 3.2, 8, 22) });
      return points;
    }
    const most = clamp(Math.min(width, height) / 12.5, 11, 27), caption = this.branch.labels?.some((label) => label.length > 2) || this.branch.frame.aside ? 12 : 0;
    this.radius = clamp(Math.sqrt((width * height) / size) * (this.inCamps ? 0.165 : 0.135), size > 200 ? Math.min(width / 130, 3.5) : 3, most);
    const margin = this.radius * 1.5 + 8, across = width / 2 - margin, down = height / 2 - margin;
    if (!this.inCamps) {
      const [x, y] = [Math.min(across, down * 2.4), Math.min(down - caption / 2, across * 1.3)];
      return names.map((_, at) => [width / 2 + x * places[2 * at], (height - caption) / 2 + y * places[2 * at + 1]]);
    }
    this.wide = width > Math.max(height, 300);
    return this.colours.map((value, at) => {
      const along = clamp((value - 0.5) / 0.12, -1, 1) * (size > 2 ? 0.25 + 0.75 * ((at * 0.618034 + 0.5) % 1) : 0.65);
      const aside = (2 * (at + 0.5)) / size - 1;
      return this.wide
        ? [width / 2 + along * across, height / 2 + 9 + aside * (down - 9)]
        : [width / 2 + aside * across, height / 2 - along * (down - 16)];
    });
  }

  /** Moves each agent towards its seat. Returns whether any is still on its way. */
  place(width, height) {
    const now = performance.now(), jumps = calm.matches || !same(this.room, [width, height]);
    const pull = jumps ? 1 : 1 - Math.exp(-(this.gliding ? now - this.then : 16) / GLIDE);
    let moving = false;
    this.points = this.seats(width, height).map(([x, y], at) => {
      const [left, up] = this.points[at] ? [(x - this.points[at][0]) * (1 - pull), (y - this.points[at][1]) * (1 - pull)] : [0, 0];
      if (Math.hypot(left, up) < 1.5) return [x, y];
      moving = true;
      return [x - left, y - up];
    });
    Object.assign(this, { then: now, room: [width, height] });
    return moving;
  }

  /** Draws, if the frame is `fresh` or anything has moved. Returns whether it has yet to catch up with the frame. */
  update(fresh) {
    const { playing, speed } = this.page.player ?? {}, now = performance.now();
    this.behind ||= fresh;
    if (playing && calm.matches && now - this.drawn < CALM_RESTS) return true;
    if (playing && speed >= 8 && !this.behind && !this.gliding) return true; // the next frame is soon enough
    const { changed, waiting } = this.hold();
    if (this.behind || changed || this.gliding) Object.assign(this, { gliding: this.draw(), behind: false, drawn: now });
    return waiting || this.gliding;
  }

  draw() {
    const { frame, names, ties, named } = this.branch, { palette, catalogue: { look } } = this.page;
    const rows = Math.ceil(names.length / Math.max(1, Math.floor(this.canvas.clientWidth / SEAT[0])));
    this.frame.style.minHeight = `${named ? rows * SEAT[1] : this.inCamps && names.length > 2 ? 170 : 110}px`;
    const [pen, width, height] = surface(this.canvas);
    if (!width) return false;
    this.chosen = names.indexOf(this.page.selected);
    const moving = this.place(width, height), { radius } = this;
    if (this.inCamps) this.drawCamps(pen, width, height);
    Object.assign(pen, { strokeStyle: ties.length > 600 ? "#d5dbe1" : TIE, lineWidth: 1 });
    for (let at = 0; at < ties.length; at += 2) this.drawLink(pen, ties[at], ties[at + 1], false);
    this.drawLinks(pen);
    this.points.forEach(([x, y], at) => {
      const value = this.colours[at];
      drawAgent(pen, x, y, radius, {
        shape: frame.badges[0]?.[at] ? "diamond" : look.graded ? "circle" : (palette.shapes[value] ?? "circle"),
        colour: this.colourOf(value),
        ringed: frame.badges[1]?.[at],
        gauge: radius > 7 ? frame.gauges?.[at] : undefined,
      });
    });
    this.points.forEach((_, at) => (named || radius >= 7 || at === this.chosen || this.branch.labels) && this.drawName(pen, at, width, height));
    if (frame.aside) write(pen, frame.aside, 6, height - 8, { halo: true, most: width - 8 });
    return moving;
  }

  colourOf(value) {
    const { palette, scale, catalogue: { look } } = this.page;
    return look.graded ? palette.css[grade(value, scale)] : (palette.colours[value] ?? palette.colours.at(-1));
  }

  drawName(pen, at, width, height) {
    const { names, labels, named } = this.branch, { scale, catalogue: { look } } = this.page, selected = this.chosen;
    const [x, y] = this.points[at], { radius } = this, name = labels?.[at] ?? names[at];
    if (at === selected) {
      outline(pen, "circle", x, y, radius * 1.55 + 3);
      Object.assign(pen, { strokeStyle: VERMILION, lineWidth: 3 });
      pen.stroke();
    }
    const style = { align: "center", colour: INK, halo: true, bold: at === selected }, below = y + radius * 1.45 + 8;
    if (named) {
      const most = this.cell[0] - 4, size = most < 100 ? 11 : 13;
      pen.font = `400 ${size}px ${FONT}`;
      const lines = pen.measureText(name).width > most ? name.split(/ (?=\S*$)/) : [name];
      lines.forEach((text, line) => write(pen, text, x, below + line * size, { ...style, size, most }));
    } else if (name.length <= 2 && radius >= (names.length > 10 ? 7.5 : 5.5 + 1.5 * name.length)) {
      const onDark = look.graded ? grade(this.colours[at], scale) > 190 : [BLUE, "#39434e"].includes(this.colourOf(this.colours[at]));
      write(pen, name, x, y + 1, { align: "center", size: clamp(radius * 0.85, 10, 17), bold: true, colour: onDark ? "#fff" : INK });
    } else if (at === selected || (labels && name.length > 2)) {
      const room = Math.min(name.length * 4, width / 2);
      write(pen, name, clamp(x, room, width - room), Math.min(below + 4, height - 7), { ...style, most: width });
    }
  }

  /** The camps are counted as the charts count them, and whoever those leave out is named apart. */
  drawCamps(pen, width, height) {
    const { colours, badges } = this.branch.frame, { look } = this.page.catalogue, { wide } = this;
    const leftOut = badges[Object.keys(look.badges).indexOf(look.uncounted)];
    look.legend.forEach((name, camp) => {
      pen.fillStyle = camp ? "#e9f3f9" : "#fdf5e3";
      const box = wide ? [camp * (width / 2 + 2), 0, width / 2 - 2, height] : [0, (1 - camp) * (height / 2 + 2), width, height / 2 - 2];
      pen.beginPath();
      pen.roundRect(...box, 8);
      pen.fill();
      const [counted, apart] = [0, 1].map((out) => colours.filter((value, at) => value > 0.5 === Boolean(camp) && (leftOut?.[at] ?? 0) === out).length);
      const label = `${name}: ${counted}${apart ? ` + ${apart} ${look.badges[look.uncounted].toLowerCase()}${apart > 1 ? "s" : ""}` : ""}`;
      write(pen, label, box[0] + 6, wide || camp ? 12 : height - 12, { bold: true, size: box[2] < 200 ? 11 : 13, most: box[2] - 10, colour: camp ? BLUE : "#8a5a00" });
    });
  }

  drawLinks(pen) {
    const { pairs, weights } = this.branch.frame, { arrows } = this.page.catalogue.look;
    // Lines one pixel wide are much the quickest, so a crowd's links show their weight only by shade.
    const thick = weights.length > 300 ? 1 : arrows ? 1.3 : clamp(this.radius / 2.5, 1, 9), grades = Array.from({ length: 12 }, () => []);
    weights.forEach((weight, link) => {
      const own = pairs[2 * link] === this.chosen || pairs[2 * link + 1] === this.chosen;
      grades[own && (arrows || this.branch.named || this.points.length > 12) ? 11 : Math.round(clamp(weight, 0, 1) * 10)].push(link);
    });
    grades.forEach((links, grade) => {
      const weight = grade / 10, faint = weights.length > 1000 ? 0.2 : weights.length > 200 ? 0.45 : 1;
      pen.strokeStyle = grade > 10 ? VERMILION : arrows && this.branch.ties.length ? INK : `rgba(72, 86, 101, ${faint * (arrows ? 0.6 : 0.25 + 0.55 * weight ** 2)})`;
      pen.lineWidth = grade > 10 ? 2.5 : Math.max(1, thick * weight ** 2.5);
      for (const link of links) this.drawLink(pen, pairs[2 * link], pairs[2 * link + 1], arrows);
    });
  }

  /** Among seats in rows a long link is bowed, or it would seem to join everyone whom it passes. */
  drawLink(pen, from, to, arrow) {
    const [x1, y1] = this.points[from], [x2, y2] = this.points[to], length = Math.hypot(x2 - x1, y2 - y1);
    const gap = this.radius * (this.branch.frame.gauges && this.radius > 7 ? 1.5 : 1.15);
    if (length < 2 * gap) return;
    const isLong = this.branch.named && Math.max(Math.abs(x2 - x1) / this.cell[0], Math.abs(y2 - y1) / this.cell[1]) > 1.6;
    const [width, height] = this.room, inward = (width / 2 - x1) * (y2 - y1) - (height / 2 - y1) * (x2 - x1) || from - to;
    const bow = isLong ? (Math.sign(inward) * (2 * gap + 16)) / length : 0;
    const x = (x1 + x2) / 2 + bow * (y2 - y1), y = (y1 + y2) / 2 - bow * (x2 - x1), short = gap / Math.hypot(x - x1, y - y1);
    const end = [x2 + (x - x2) * short, y2 + (y - y2) * short];
    pen.beginPath();
    pen.moveTo(x1 + (x - x1) * short, y1 + (y - y1) * short);
    isLong ? pen.quadraticCurveTo(x, y, ...end) : pen.lineTo(...end);
    if (arrow && this.radius > 5) arrowhead(pen, x, y, ...end, 7);
    pen.stroke();
  }
}
