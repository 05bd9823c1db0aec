// The analysis of the run on show.

const RUINS = [BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY], FIGURE_WIDTH = 330;

function figure(label, height, draw) {
  const canvas = h("canvas.figure", { role: "img", "aria-label": label });
  draw(...surface(canvas, FIGURE_WIDTH, height));
  return canvas;
}

function histogram(label, counts, [left, right], colour) {
  return figure(label, 86, (pen, width, height) => {
    const most = Math.max(1, ...counts), bar = (width - 40) / counts.length, floor = height - 18;
    counts.forEach((count, at) => {
      pen.fillStyle = colour(at);
      pen.fillRect(40 + at * bar, floor, bar - 1.5, (-(floor - 6) * count) / most);
    });
    line(pen, 40, floor, width, floor, GREY);
    write(pen, `${most}`, 35, 8, { align: "right" });
    write(pen, "0", 35, floor - 3, { align: "right" });
    write(pen, left, 40, height - 7);
    write(pen, right, width, height - 7, { align: "right" });
  });
}

function ruinsFigure({ points, labels }) {
  const colour = (label) => (label < 0 ? GREY : RUINS[label % RUINS.length]);
  return figure("The trajectory, coloured by ruin", 170, (pen, width, height) => {
    const [x, y] = [0, 1].map((axis) => {
      const values = points.map((point) => point[axis]), low = Math.min(...values), span = Math.max(...values) - low || 1;
      return (point) => 5 + (axis ? 1 - (point[1] - low) / span : (point[0] - low) / span) * (axis ? height - 44 : width - 10);
    });
    Object.assign(pen, { strokeStyle: "#e3e7eb", lineWidth: 1 });
    pen.beginPath();
    for (const point of points) pen.lineTo(x(point), y(point));
    pen.stroke();
    points.forEach((point, at) => {
      pen.fillStyle = colour(labels[at]);
      outline(pen, "circle", x(point), y(point), 2.3);
      pen.fill();
      pen.fillRect((at * width) / points.length, height - 28, width / points.length + 0.5, 12);
    });
    write(pen, "first step", 0, height - 7);
    write(pen, "now", width, height - 7, { align: "right" });
  });
}

function paperTest({ test, caveat, frozen, min_rows }) {
  const head = [h("h3", {}, "The paper's three indicators"), h("p.caveat", {}, caveat)];
  if (!test) return [head, h("p.empty", {}, `They need at least ${min_rows} steps.`)];
  const longest = Math.max(1, ...test.stays), bin = Math.ceil(longest / 20), counts = Array(Math.ceil(longest / bin)).fill(0);
  for (const stay of test.stays) counts[Math.floor((stay - 1) / bin)]++;
  return [head,
    h("table.indicators", {}, row(["", "Run", "Needs", ""], "th"), test.measures.map(([name, value, needs, passes]) =>
      h(name.startsWith("its") ? "tr.more" : "tr", {}, h("th", {}, name), h("td", {}, value.replace("-", "−").replace(/nan%?/, "–")), h("td", {}, needs),
        h("td", {}, h(passes ? "span.tag.live" : "span.tag.fail", {}, passes ? "pass" : "fail"))))),
    frozen && h("p.hint", {}, "Nobody ever expressed, so the run is frozen and fails whatever these say."),
    h("h3", {}, "Ruins"), h("p.hint", {}, `The group's state at each step, ${test.axes}. Each colour is a mood that it lingers in; grey is in between.`), ruinsFigure(test),
    h("h3", {}, "Residence times"), histogram("Stays in a ruin, by length", counts, ["1", `${counts.length * bin} steps in one ruin`], () => BLUE)];
}

function camps({ camps: { histogram: counts, links, scale } }, { catalogue: { look }, palette }) {
  return [h("h3", {}, look.camps ? "Camps" : "Spread"), h("p.hint", {}, `Agents by ${spaced(look.colour)}.`, look.uncounted && ` Here, as in the charts, each ${look.badges[look.uncounted].toLowerCase()} is left out.`),
    look.camps ? histogram("Agents by camp", counts, look.legend, (at) => palette.colours[Math.round(at / 19)])
      : histogram(`Agents by ${spaced(look.colour)}`, counts, scale.map(brief), (at) => palette.css[grade(at, [0, 19])]),
    links && look.arrows && [h("h3", {}, `${look.links}s`), h("table", {}, row(["From", ...look.legend.map((name) => `To ${name.toLowerCase()}`)], "th"),
      look.legend.map((name, camp) => h("tr", {}, h("th", {}, name), h("td", {}, links[2 * camp]), h("td", {}, links[2 * camp + 1]))))]];
}

const outcome = (value) => (value === null ? "too few cases" : Number.isInteger(value) ? number(value, 0) : number(value));

class AnalysePanel {
  constructor(page) {
    Object.assign(this, { page, body: h("div.findings"), verdict: h("div.verdict", { role: "status" }), due: 0, branch: new BranchChoice(page) });
    this.sound = page.reader.explained(h("div.sound", { hidden: true }, h("h3", {}, "Is it chaos?"),
      h("p.hint", {}, "A slower test, which can tell chaos from noise, but only in a long run."), button("Apply the sound test", () => this.classify()), this.verdict));
    this.element = h("div", {}, this.branch.element, this.body, this.sound);
  }

  /** The run and step that findings would be of, now. */
  get subject() {
    return { run: `${this.page.setup.revision} ${this.page.focus}`, step: this.page.step };
  }

  /** During play, findings of a step already passed still hold, since they say which step they are of. */
  holds(found) {
    const { run, step } = this.subject;
    return found?.run === run && (found.step === step || (this.page.player.playing && found.step < step));
  }

  async ask(command) {
    let asked;
    const { result, error } = await this.page.line.ask(command, () => ((asked = this.subject), { branch: this.page.focus }));
    return { ...asked, ...result, error };
  }

  async update() {
    const { page } = this, start = performance.now();
    this.branch.update();
    if (!this.holds(this.judged) && this.verdict.firstChild) fill(this.verdict);
    const holds = this.holds(this.found);
    this.show(holds ? this.found : null);
    if (this.asking || (holds && (this.found.step === page.step || start < this.due))) return;
    this.asking = true;
    const found = await this.ask("analyse");
    // While playing, analysis takes at most a tenth of the time.
    Object.assign(this, { found, asking: false, due: start + Math.max(1000, 10 * (performance.now() - start)) });
    page.repaint();
  }

  show(found) {
    if (found === this.shown) return;
    this.shown = found;
    this.element.classList.toggle("waiting", !found); // which hides the old findings, and keeps their room
    if (!found) return;
    this.sound.hidden = !found.test;
    this.page.reader.update(this.body, found.error ? h("p.empty", {}, found.error) : [h("h3", {}, `Up to step ${found.step}`),
      h("table.outcomes", {}, found.outcomes.map(({ meaning, value }) => h("tr", {}, h("th", {}, meaning), h("td", {}, outcome(value))))),
      found.camps && camps(found, this.page), found.caveat && paperTest(found)]);
  }

  async classify() {
    this.page.player.pause();
    const { step, verdict, meaning, evidence, error } = (this.judged = await this.ask("classify"));
    if (error || !this.holds(this.judged)) return;
    this.page.reader.update(this.verdict, h("p.lead", {}, `Up to step ${step}: `, h("b", {}, verdict), `, that is, ${meaning}.`), h("p.hint", {}, coded(evidence)));
    this.verdict.scrollIntoView({ block: "nearest" });
  }
}
