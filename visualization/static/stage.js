// A run on show, or two side by side: what the live page and a saved replay have in common.

const WINDOW_RESTS = 450; // milliseconds between jumps of the charts, whose stripes would otherwise flash

/** A subclass gives `go(command, details)`, which moves to another step, and its `root` element. */
class Stage {
  constructor() {
    Object.assign(this, { branches: [], views: [], selected: null, step: 0, window: [0, 1], jumped: -Infinity });
    this.stage = h("div.stage", { tabindex: 0, role: "group", "aria-label": "The run" });
    this.resizing = new ResizeObserver(() => ((this.key = null), this.repaint()));
  }

  get target() {
    return this.branches.at(-1);
  }

  /** The last step that any branch has taken. */
  get head() {
    return Math.max(...this.branches.map((branch) => branch.rows)) - 1;
  }

  invitation(name) {
    return name;
  }

  select(agent) {
    this.selected = agent;
    this.repaint();
  }

  /** `action(at)` makes whatever goes at the end of a branch's heading. */
  showBranches(action = () => null) {
    const forked = this.branches.length > 1, scrolled = this.stage.scrollTop;
    const key = (this.legend = legend(this.catalogue, this.palette, this.branches.some((branch) => branch.ties.length)));
    const before = this.views;
    this.views = this.branches.map((branch) => [new NetworkView(this, branch), new ChartView(this, branch)]);
    this.views.forEach(([network], at) => {
      // Or each change would end the agents' hold, and make them jump. A new run does not glide in.
      const { names = [], colours = [], since = [], points = [], room } = (before[at] ?? before[0])?.[0] ?? {};
      Object.assign(network, { names, colours, since, points, room: this.head || this.target.marks.length ? room : null });
    });
    const heading = (title, at) => h("div.heading", {}, h("b", {}, title), action(at), h("span", {}, this.difference(at)));
    fill(this.stage, h("div.run", {}, forked && h("div.headings", {}, BRANCHES.map(heading)), h(`div.branches${forked ? ".forked" : ""}${this.branches.some((branch) => branch.named) ? ".named" : ""}`, {},
      this.views.map(([network, charts]) => h("section.branch", {}, h("div.picture", {}, network.frame, !forked && key), charts.frame))), forked && key));
    this.resizing.disconnect();
    for (const view of this.views.flat()) this.resizing.observe(view.frame);
    Object.assign(this, { key: null, jumped: -Infinity, scale: null });
    this.paintBranches();
    this.stage.scrollTop = before.length ? scrolled : 0;
  }

  /** What sets one branch apart from the other. */
  difference(at) {
    const own = this.branches[at], other = this.branches[1 - at];
    const settings = Object.keys(own.start).filter((name) => !same(own.start[name], other.start[name]));
    const marks = own.marks.filter((mark) => !other.marks.some((each) => each.step === mark.step && each.label === mark.label));
    const parts = [
      ...settings.map((name) => `${name} = ${JSON.stringify(own.start[name] ?? "given").replaceAll('"', "")}`),
      ...(own.start.network === null && other.start.network === null && own.note !== other.note ? [own.note.split(/[:(]/)[0].trim()] : []),
      ...marks.map(({ step, label }) => `${label} at ${step}`),
    ];
    if (parts.length > 4) parts.splice(3, Infinity, `and ${parts.length - 3} more`);
    return parts.join(", ") || (at && own.marks.length === other.marks.length ? "no change yet" : "");
  }

  /** Scrolls as little as brings the chart with this title into view. */
  reveal(title) {
    const { tops, canvas } = this.views[0][1], box = this.stage.getBoundingClientRect();
    const top = canvas.getBoundingClientRect().top + (tops[title] ?? 0) - box.top;
    this.stage.scrollTop += clamp(0, top + 110 - box.height, top - 60);
  }

  repaint() {
    this.root?.setAttribute("aria-busy", true);
    this.request ??= requestAnimationFrame(() => {
      this.request = null;
      if (this.setup && !this.closed) this.paint();
      this.root.setAttribute("aria-busy", Boolean(this.request || this.line?.since));
    });
  }

  paint() {
    this.paintBranches();
    this.player.update();
  }

  paintBranches() {
    const late = this.moveWindow(), key = [this.step, this.head, this.selected, this.window].join(), fresh = key !== this.key;
    if (fresh) this.fitScale();
    if (fresh || this.moving) this.moving = this.views.map(([network]) => network.update(fresh)).includes(true);
    if (fresh) for (const [, charts] of this.views) charts.draw();
    this.key = key;
    if (this.moving || late) this.repaint();
  }

  /** The numbers at the ends of a graded colour. Unless the model fixes them, they take in the runs so far. */
  fitScale() {
    const { graded, scale, camps } = this.catalogue.look;
    if (!graded) return;
    let [low, high] = scale ?? this.branches.reduce((range, { extent, frame }) => widen(widen(range, extent), frame.colours), [Infinity, -Infinity]);
    if (!scale && low >= 0 && high <= 1 || low > high) [low, high] = [0, 1];
    else if (!scale) {
      const unit = roundStep((high - low || Math.abs(high)) / 10);
      [low, high] = [Math.floor(low / unit + 1e-4) * unit, Math.ceil(high / unit - 1e-4) * unit].map((end, at) => (low === high ? end + (at ? unit : -unit) : end));
    }
    if (same(this.scale, [low, high])) return;
    this.scale = [low, high];
    if (!camps) this.scale.forEach((end, at) => (this.legend.querySelectorAll(".end")[at].textContent = `(${brief(end)})`));
  }

  /** The charts stand still until the step leaves them, and then centre on it. Returns whether a jump is due. */
  moveWindow() {
    const { step, head } = this, usual = this.catalogue.steps, [first] = this.window, now = performance.now();
    const span = Math.min(WINDOW, Math.max(usual, Math.ceil(Math.ceil((2 * head) / usual) * (usual / 2))));
    const inside = step >= first && step <= first + span && head > span;
    const wanted = [inside ? first : head <= span ? 0 : Math.max(0, Math.round(step - span / 2)), span];
    if (same(wanted, this.window)) return false;
    if (now - this.jumped < (calm.matches ? CALM_RESTS : WINDOW_RESTS)) return true;
    Object.assign(this, { window: wanted, jumped: now });
    return false;
  }
}
