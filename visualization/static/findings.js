// The analysis of the run on show, and the comparison over many seeds.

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
    h("table.indicators", {}, row(["", "Run", "Needs", ""], "th"), test.indicators.map(({ passes, measures }) =>
      measures.map(([name, ...cells], at) => h(at ? "tr.more" : "tr", {}, h("th", {}, name), cells.map((cell) => h("td", {}, cell.replace("-", "−"))),
        h("td", {}, at === 0 && h(passes ? "span.tag.live" : "span.tag.fail", {}, passes ? "pass" : "fail")))))),
    frozen && h("p.hint", {}, "Nobody ever expressed, so the run is frozen and fails whatever these say."),
    h("h3", {}, "Ruins"), h("p.hint", {}, `The group's state at each step, ${test.axes}. Each colour is a mood that it lingers in; grey is in between.`), ruinsFigure(test),
    h("h3", {}, "Residence times"), histogram("Stays in a ruin, by length", counts, ["1", `${counts.length * bin} steps in one ruin`], () => BLUE)];
}

function camps({ camps: { histogram: counts, links } }, { catalogue: { look }, palette }) {
  return [h("h3", {}, "Camps"), h("p.hint", {}, `Agents by ${spaced(look.colour)}.`),
    histogram("Agents by camp", counts, look.legend, (at) => palette.colours[Math.round(at / 19)]),
    look.arrows && [h("h3", {}, `${look.links}s`), h("table", {}, row(["From", ...look.legend.map((name) => `To ${name.toLowerCase()}`)], "th"),
      look.legend.map((name, camp) => h("tr", {}, h("th", {}, name), h("td", {}, links[2 * camp]), h("td", {}, links[2 * camp + 1]))))]];
}

class AnalysePanel {
  constructor(page) {
    Object.assign(this, { page, body: h("div.findings"), verdict: h("div.verdict"), due: 0, branch: new BranchChoice(page, () => this.show()) });
    this.sound = h("div.sound", { hidden: true }, h("h3", {}, "Is it chaos?"),
      h("p.hint", {}, "A slower test, which can tell chaos from noise, but only in a long run."), button("Apply the sound test", () => this.classify()), this.verdict);
    this.element = h("div", {}, this.branch.element, this.body, this.sound);
  }

  async update() {
    const { page } = this, key = `${page.setup.revision} ${page.step}`, start = performance.now();
    if (key === this.key || this.asking || (page.player.playing && start < this.due)) return;
    this.asking = true;
    const { result } = await page.line.ask("analyse");
    // While playing, analysis takes at most a tenth of the time.
    Object.assign(this, { key, found: result, asking: false, due: start + Math.max(1000, 10 * (performance.now() - start)) });
    this.show();
    page.repaint();
  }

  show() {
    const found = this.found?.[this.branch.update()];
    if (!found) return;
    const shown = (value) => (Number.isInteger(value) ? `${value}` : value === null ? "undefined" : number(value));
    fill(this.body, h("h3", {}, `Up to step ${found.step}`),
      h("table.outcomes", {}, found.outcomes.map(({ meaning, value }) => h("tr", {}, h("th", {}, meaning), h("td", {}, shown(value))))),
      found.camps && camps(found, this.page), found.caveat && paperTest(found));
    this.sound.hidden = !found.test;
    if (this.judged !== `${this.page.setup.revision} ${this.branch.update()}`) fill(this.verdict);
  }

  async classify() {
    const branch = this.branch.update(), { result } = await this.page.line.ask("classify", { branch });
    this.judged = `${this.page.setup.revision} ${branch}`;
    if (result) fill(this.verdict, h("p.lead", {}, `Up to step ${result.step}: `, h("b", {}, result.verdict)), result.evidence.map((text) => h("p.hint", {}, text)));
    this.verdict.scrollIntoView({ block: "nearest" });
  }
}

function comparedOutcome({ meaning, is_rate, intervals, counts, difference }, { done }) {
  const most = Math.max(...intervals.flat().map(Math.abs));
  const shown = (value) => (value === null ? "–" : is_rate ? number(100 * value, 0) : number(value, most >= 10 ? 1 : 2));
  const text = ([value, low, high], unit = "%") => `${shown(value)}${is_rate && value !== null ? unit : ""} (${shown(low)} to ${shown(high)})`;
  const low = Math.min(0, ...intervals.flat()), high = is_rate ? 1 : Math.max(...intervals.flat()) * 1.05 || 1;
  const at = (value) => (100 * (value - low)) / (high - low);
  return h("div.outcome", {}, h("b", {}, meaning),
    intervals.map(([value, from, to], side) => h(`div.interval.side${side}`, {},
      h("span.track", {}, value !== null && [h("i", { style: `left: ${at(from ?? value)}%; right: ${100 - at(to ?? value)}%` }), h("u", { style: `left: ${at(value)}%` })]),
      h("span", { title: `${counts[side]} runs` }, text(intervals[side])))),
    h("p.hint", {}, `Difference: ${text(difference, " points")}`, Math.min(...counts) < done && `. Defined in ${counts.join(" and ")} runs.`));
}

class ComparePanel {
  constructor(page) {
    const { presets, steps, groups } = page.catalogue, declared = Object.assign({}, ...Object.values(groups));
    Object.assign(this, { page, results: h("div.results") });
    const options = [["fork", "The original run"], ...presets.map((title) => [`preset:${title}`, title]), ["value", "One parameter changed…"]];
    this.against = select("Compare with", options, () => this.update());
    this.against.selectedIndex = 2;
    const names = Object.keys(declared).filter((name) => declared[name].kind !== "dict").sort();
    this.name = select("Parameter to change", names.map((name) => [name, name]), (name) => (this.value.value = page.target.start[name]));
    this.value = h("input.value", { "aria-label": "Its other value", value: page.target.start[names[0]] });
    this.change = h("div.field", {}, this.name, this.value);
    this.defaults = h("p.hint", {}, "That condition starts from the defaults, with no interventions.");
    this.stale = h("p.caveat", { hidden: true }, "The run on show has changed since these results.");
    this.steps = h("input.value", { "aria-label": "Length of each run", value: steps });
    this.element = h("div", {},
      h("p", {}, "One run may be luck. Repeat the present settings and interventions over many seeds."),
      h("label.field", {}, h("b", {}, "Against"), this.against), this.change, this.defaults,
      h("div.field", {}, button("Run 100 seeds", () => this.start(), ".main"), "of", this.steps, "steps"), this.stale, this.results);
  }

  update() {
    const forked = this.page.branches.length > 1;
    if (forked !== this.forked) {
      this.forked = forked;
      this.against.options[0].hidden = !forked;
      if (forked || this.against.value === "fork") this.against.selectedIndex = forked ? 0 : 2;
    }
    this.change.hidden = this.against.value !== "value";
    this.defaults.hidden = !this.against.value.startsWith("preset:");
    this.stale.hidden = (this.revision ?? this.page.setup.revision) === this.page.setup.revision;
  }

  async start() {
    const choice = this.against.value, typed = this.steps.value.trim();
    const details = choice === "fork" ? {} : choice === "value" ? { values: { [this.name.value]: this.value.value } } : { title: choice.slice(7) };
    const { error } = await this.page.line.ask("compare", { steps: /^\d+$/.test(typed) ? Number(typed) : typed, ...details });
    if (error) return;
    this.revision = this.page.setup.revision;
    this.page.say("");
    if (this.watching) return;
    this.stop = button("Stop", () => this.page.line.ask("stop_comparing"));
    [this.progress, this.count, this.outcomes] = [h("progress"), h("span.seeds"), h("div")];
    fill(this.results, h("div.field", {}, this.progress, this.count, this.stop), this.outcomes);
    this.watch();
  }

  async watch() {
    this.watching = true;
    const { result } = await this.page.line.ask("progress");
    if (result) this.show(result);
    this.watching = result?.running && !this.page.closed;
    if (this.watching) setTimeout(() => this.watch(), 250);
  }

  show(report) {
    Object.assign(this.progress, { max: report.seeds, value: report.done });
    this.count.textContent = `${report.done} of ${report.seeds} seeds`;
    this.stop.hidden = !report.running;
    fill(this.outcomes, report.error && h("p.caveat", {}, report.error),
      h("div.key", {}, report.labels.map((label, side) => h(`span.side${side}`, {}, h("u"), label))),
      report.outcomes.map((outcome) => comparedOutcome(outcome, report)),
      report.caveat && h("p.caveat", {}, report.caveat),
      h("p.hint", {}, `Means after ${report.steps} steps, with 95% intervals. Each difference is the second less the first, paired by seed.`));
  }
}
