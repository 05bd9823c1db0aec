// The agents and what links them, on a canvas. Shape repeats colour, for those who cannot tell them apart.

function outline(pen, shape, x, y, radius) {
  pen.beginPath();
  if (shape === "circle") return pen.arc(x, y, radius, 0, 2 * Math.PI);
  if (shape === "square") return pen.roundRect(x - 0.88 * radius, y - 0.88 * radius, 1.76 * radius, 1.76 * radius, radius / 4);
  const [corners, outer, inner] = shape === "star" ? [16, 1.2, 0.84] : [4, 1.45, 1.45];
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

function legend({ look }, palette) {
  const entry = (name, draw) => {
    const canvas = h("canvas", { "aria-hidden": "true" });
    draw(surface(canvas, 22, 22)[0]);
    return h("span", {}, canvas, name);
  };
  const agent = (name, style, radius = 8) =>
    entry(name, (pen) => drawAgent(pen, 11, 11, radius, { shape: "circle", colour: "#fff", ...style }));
  return h("div.legend", {},
    look.legend.map((name, at) => agent(name, { shape: palette.shapes[at], colour: palette.colours[at] })),
    Object.values(look.badges).map((name, at) => agent(name, at ? { ringed: true } : { shape: "diamond", colour: ORANGE }, at ? 7 : 6.5)),
    look.gauge && agent(look.gauge[1], { gauge: 0.7 }, 6),
    entry(look.links, (pen) => {
      line(pen, 1, 11, 21, 11, "#6b7885", look.arrows ? 1.5 : 3);
      if (look.arrows) arrowhead(pen, 1, 11, 21, 11, 7), pen.stroke();
    }));
}

class NetworkView {
  constructor(page, branch) {
    Object.assign(this, { page, branch, sides: null, points: [] });
    this.canvas = h("canvas.network", {
      role: "img", "aria-label": "The agents and their links",
      onclick: (event) => this.agentAt(event) !== null && page.select(this.agentAt(event)),
      onmousemove: (event) => {
        const agent = this.agentAt(event);
        this.canvas.style.cursor = agent === null ? "" : "pointer";
        this.canvas.title = agent === null ? "" : `Ask ${branch.names[agent]} why`;
      },
    });
    // Where everyone can meet everyone, the ties say nothing, so agents stand with their camp.
    this.inCamps = page.catalogue.look.graded && branch.complete;
  }

  agentAt({ offsetX, offsetY }) {
    const distances = this.points.map(([x, y]) => Math.hypot(x - offsetX, y - offsetY));
    const least = Math.min(...distances);
    return least < this.radius + 10 ? distances.indexOf(least) : null;
  }

  /** Sets each agent's point. Returns whether any is still on its way. */
  place(width, height) {
    const { places, frame, names } = this.branch, size = names.length, margin = this.radius * 1.5 + 10;
    const across = width / 2 - margin, down = height / 2 - margin;
    if (!this.inCamps) {
      const [x, y] = [Math.min(across, down * 2.4), Math.min(down, across * 1.3)];
      this.points = names.map((_, at) => [width / 2 + x * places[2 * at], height / 2 + y * places[2 * at + 1]]);
      return false;
    }
    const wanted = Array.from(frame.colours, (value) => clamp((value - 0.5) / 0.12, -1, 1));
    const now = performance.now(), pull = 1 - Math.exp((this.then - now) / 70);
    this.sides = wanted.map((side, at) => (this.sides ? this.sides[at] + pull * (side - this.sides[at]) : side));
    this.then = now;
    this.points = this.sides.map((side, at) => {
      const along = side * (size > 2 ? 0.25 + 0.75 * ((at * 0.618034 + 0.5) % 1) : 0.65);
      const aside = (2 * (at + 0.5)) / size - 1;
      return width > height
        ? [width / 2 + along * across, height / 2 + 9 + aside * (down - 9)]
        : [width / 2 + aside * across, height / 2 - along * (down - 16)];
    });
    return wanted.some((side, at) => Math.abs(side - this.sides[at]) > 0.01);
  }

  draw() {
    const [pen, width, height] = surface(this.canvas), { frame, names, ties } = this.branch;
    const { palette, selected, catalogue: { look } } = this.page;
    const most = Math.min(27, Math.min(width, height) / 12.5);
    const radius = (this.radius = clamp(Math.sqrt((width * height) / names.length) * (this.inCamps ? 0.165 : 0.135), 3, most));
    const moving = this.place(width, height);
    if (this.inCamps) this.drawCamps(pen, width, height);
    for (let at = 0; at < ties.length; at += 2) line(pen, ...this.points[ties[at]], ...this.points[ties[at + 1]], "#e6eaee");
    this.drawLinks(pen);
    this.points.forEach(([x, y], at) => {
      const value = frame.colours[at];
      drawAgent(pen, x, y, radius, {
        shape: frame.badges[0]?.[at] ? "diamond" : look.graded ? "circle" : palette.shapes[value],
        colour: look.graded ? palette.css[Math.round(value * 255)] : palette.colours[value],
        ringed: frame.badges[1]?.[at],
        gauge: radius > 7 ? frame.gauges?.[at] : undefined,
      });
    });
    this.points.forEach(([x, y], at) => {
      if (at === selected) {
        outline(pen, "circle", x, y, radius * 1.55 + 4);
        Object.assign(pen, { strokeStyle: VERMILION, lineWidth: 3 });
        pen.stroke();
      }
      const name = names[at].length > 16 ? `${names[at].slice(0, 15)}…` : names[at];
      const onDark = look.graded ? frame.colours[at] > 0.75 : palette.colours[frame.colours[at]] === BLUE;
      if (name.length <= 2 && radius >= 9) {
        write(pen, name, x, y + 1, { align: "center", size: clamp(radius * 0.85, 10, 17), bold: true, colour: onDark ? "#fff" : INK });
      } else if (at === selected || names.length <= 20) {
        const room = name.length * 3.8;
        write(pen, name, clamp(x, room, width - room), Math.min(y + radius * 1.55 + 11, height - 7), { align: "center", colour: INK });
      }
    });
    if (frame.every > 1) write(pen, `One link in ${frame.every} is drawn`, 6, height - 8);
    return moving;
  }

  drawCamps(pen, width, height) {
    const { colours } = this.branch.frame, wide = width > height;
    const high = colours.filter((value) => value > 0.5).length;
    this.page.catalogue.look.legend.forEach((name, camp) => {
      pen.fillStyle = camp ? "#e9f3f9" : "#fdf5e3";
      const box = wide ? [camp * (width / 2 + 2), 0, width / 2 - 2, height] : [0, (1 - camp) * (height / 2 + 2), width, height / 2 - 2];
      pen.beginPath();
      pen.roundRect(...box, 8);
      pen.fill();
      const label = `${name}: ${camp ? high : colours.length - high}`;
      write(pen, label, box[0] + 10, wide || camp ? 14 : height - 14, { bold: true, size: 13, colour: camp ? BLUE : "#8a5a00" });
    });
  }

  drawLinks(pen) {
    const { pairs, weights } = this.branch.frame, { arrows } = this.page.catalogue.look;
    // Lines one pixel wide are much the quickest, so a crowd's links show their weight only by shade.
    const thick = weights.length > 300 ? 1 : arrows ? 1.3 : clamp(this.radius / 2.5, 1, 9), grades = Array.from({ length: 12 }, () => []);
    weights.forEach((weight, link) => {
      const own = pairs[2 * link] === this.page.selected || pairs[2 * link + 1] === this.page.selected;
      grades[own && arrows ? 11 : Math.round(clamp(weight, 0, 1) * 10)].push(link);
    });
    grades.forEach((links, grade) => {
      const weight = grade / 10, faint = weights.length > 200 ? 0.45 : 1;
      pen.strokeStyle = grade > 10 ? VERMILION : `rgba(72, 86, 101, ${faint * (arrows ? 0.6 : 0.2 + 0.6 * weight ** 2)})`;
      pen.lineWidth = grade > 10 ? 2.5 : Math.max(1, thick * weight ** 2.5);
      for (const link of links) {
        const [x1, y1] = this.points[pairs[2 * link]], [x2, y2] = this.points[pairs[2 * link + 1]];
        const short = (this.radius * (this.branch.frame.gauges && this.radius > 7 ? 1.5 : 1.15)) / Math.hypot(x2 - x1, y2 - y1);
        if (short > 0.5) continue;
        const dx = (x2 - x1) * short, dy = (y2 - y1) * short;
        pen.beginPath();
        pen.moveTo(x1 + dx, y1 + dy);
        pen.lineTo(x2 - dx, y2 - dy);
        if (arrows && this.radius > 5) arrowhead(pen, x1, y1, x2 - dx, y2 - dy, 7);
        pen.stroke();
      }
    });
  }
}
