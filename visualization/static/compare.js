// The comparison of two settings over many seeds.

/** Enough decimals that no bound but zero itself reads as zero, and that the bounds differ. */
function decimalsFor([, low, high], least) {
  const sizes = [low, high, high - low].map(Math.abs).filter((size) => size > 1e-9);
  return clamp(Math.ceil(-Math.log10(Math.min(1, ...sizes)) - 1e-9), least, 6);
}

function comparedOutcome({ meaning, is_rate, intervals, counts, difference }, { done }) {
  const most = Math.max(...intervals.flat().map(Math.abs));
  const text = (interval, unit = "%") => {
    const scaled = interval.map((value) => value && value * (is_rate ? 100 : 1)), digits = decimalsFor(scaled, is_rate ? 0 : most >= 10 ? 1 : 2);
    const [value, low, high] = scaled.map((each) => number(each, digits));
    return interval[0] === null ? "too few cases" : `${value}${is_rate ? unit : ""}${interval[1] === null ? "" : ` (${low} to ${high})`}`;
  };
  const low = Math.min(0, ...intervals.flat()), high = is_rate ? 1 : Math.max(...intervals.flat()) * 1.05 || 1;
  const at = (value) => (100 * (value - low)) / (high - low);
  return h("div.outcome", {}, h("b", {}, meaning),
    intervals.map(([value, from, to], side) => h(`div.interval.side${side}`, {},
      h("span.track", {}, value !== null && [h("i", { style: `left: ${at(from ?? value)}%; right: ${100 - at(to ?? value)}%` }), h("u", { style: `left: ${at(value)}%` })]),
      h("span", { title: `${counts[side]} runs` }, text(intervals[side])))),
    h("p.hint", {}, `Difference: ${text(difference, " points")}`, Math.min(...counts) < done && `. Measurable in ${counts.join(" and ")} runs.`));
}

class ComparePanel {
  constructor(page) {
    const { presets, groups } = page.catalogue, declared = Object.assign({}, ...Object.values(groups));
    Object.assign(this, { page, progress: h("progress"), count: h("span.seeds"), outcomes: h("div") });
    const options = [["fork", "The original run"], ...presets.map((title) => [`preset:${title}`, title]), ["value", "One parameter changed…"]];
    this.against = select("Compare with", options, () => this.update());
    const names = Object.keys(declared).filter((name) => declared[name].kind !== "dict").sort();
    this.name = select("Parameter to change", names.map((name) => [name, name]), (name) => (this.value.value = page.target.start[name]));
    this.value = h("input.value", { "aria-label": "Its other value", value: page.target.start[names[0]] });
    this.change = h("div.field", {}, this.name, this.value);
    this.defaults = h("p.hint", {}, "That condition starts from the defaults, with no interventions.");
    this.stale = h("p.caveat", { hidden: true }, "The run has changed, so the last comparison is no longer of it.");
    this.steps = h("input.value", { "aria-label": "Length of each run", inputmode: "numeric", oninput: () => (this.isTyped = true) });
    this.stop = button("Stop", () => page.line.ask("stop_comparing"));
    this.results = h("div.results", { hidden: true }, h("div.field", {}, this.progress, this.count, this.stop), this.outcomes);
    this.element = page.reader.explained(h("div", {},
      h("p", {}, "One run may be luck. Repeat the present settings and interventions over many seeds."),
      h("label.field", {}, h("b", {}, "Against"), this.against), this.change, this.defaults,
      h("div.field", {}, button("Run 100 seeds", () => this.start(), ".main"), "of", this.steps, "steps"), this.stale, this.results));
  }

  /** What is compared, whatever the step or seed. */
  get subject() {
    return JSON.stringify(this.page.branches.map(({ start, marks, note }) => [start, marks, note]));
  }

  /** As long as the run so far, and long enough for the last intervention to tell. */
  get length() {
    const { head, branches, catalogue: { steps }, setup } = this.page;
    const last = Math.max(-steps, ...branches.flatMap((branch) => branch.marks.map((mark) => mark.step)));
    return Math.min(Math.max(steps, head, last + Math.ceil(steps / 2)), setup.last_step);
  }

  update() {
    const forked = this.page.branches.length > 1;
    if (forked !== this.forked) {
      this.against.options[0].hidden = !(this.forked = forked);
      if (forked || this.against.value === "fork") this.against.selectedIndex = forked ? 0 : Math.min(2, this.against.length - 1);
    }
    if (!this.isTyped && this.steps !== document.activeElement) this.steps.value = this.length;
    this.change.hidden = this.against.value !== "value";
    this.defaults.hidden = !this.against.value.startsWith("preset:");
    this.stale.hidden = !this.compared || this.compared === this.subject;
    this.results.hidden = !this.compared || !this.stale.hidden;
  }

  start() {
    const choice = this.against.value, length = this.steps.value.trim().replace(/,(?=\d{3}$)/, "");
    const details = choice === "fork" ? {} : choice === "value" ? { values: { [this.name.value]: typed(this.value.value) } } : { title: choice.slice(7) };
    this.page.line.ask("compare", { steps: /^\d+$/.test(length) ? Number(length) : length, ...details }, { after: ({ error }) => error || this.begin() });
  }

  begin() {
    this.compared = this.subject;
    this.page.say("");
    fill(this.outcomes), fill(this.count), this.update();
    this.results.scrollIntoView({ block: "start" });
    if (!this.watching) this.watch();
  }

  /** A comparison ends as soon as it is no longer of the run on show. */
  async watch() {
    this.watching = true;
    if (this.compared !== this.subject) this.page.line.ask("stop_comparing");
    const { result } = await this.page.line.ask("progress");
    if (result) this.show(result);
    this.watching = Boolean(result?.running);
    this.page.tabButton("Compare").classList.toggle("running", this.watching);
    if (this.watching) setTimeout(() => this.watch(), 250);
  }

  show(report) {
    const first = !this.outcomes.querySelector(".outcome");
    Object.assign(this.progress, { max: report.seeds, value: report.done });
    this.count.textContent = `${report.done} of ${report.seeds} seeds`;
    this.stop.hidden = !report.running;
    this.page.reader.update(this.outcomes, report.error && h("p.caveat", {}, report.error),
      h("div.key.name", {}, report.labels.map((label, side) => h(`span.side${side}`, {}, h("u"), label))),
      report.outcomes.map((each) => comparedOutcome(each, report)),
      h("p.hint", {}, `Means after ${report.steps} steps, each with its 95% interval. A difference is the second less the first, paired by seed.`),
      report.notes.map((note) => h("p.hint", {}, note)), report.caveat && h("p.caveat", {}, report.caveat));
    if (first && this.results.offsetTop > this.page.panel.clientHeight / 2) this.results.scrollIntoView({ block: "start" });
  }
}
