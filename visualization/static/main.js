// The page: what it holds, how its parts are laid out, and when they are drawn.

const PANELS = {
  Lessons: LessonsPanel, Settings: SettingsPanel, Why: WhyPanel, Intervene: IntervenePanel,
  Analyse: AnalysePanel, Compare: ComparePanel, Save: SavePanel,
};
const WORKING = "Working… The first use of a model compiles its equations, so it takes a while.";

class Page {
  constructor(model, host) {
    Object.assign(this, { branches: [], views: [], panels: {}, tab: "Settings", selected: null, step: 0, window: [0, 1] });
    this.line = new Line(model, () => ({
      model: this.catalogue?.name, revision: this.setup?.revision, rows: this.branches.map((branch) => branch.rows),
      asked: this.tab === "Why" ? this.selected : null,
    }), (reply) => this.receive(reply), () => this.repaint());
    this.player = new Player(this);
    this.models = h("nav", { "aria-label": "Models" });
    this.sentence = h("p.sentence");
    this.stage = h("div.stage");
    this.panel = h("div.panel", { role: "tabpanel" });
    this.tabs = h("div.tabs", { role: "tablist" }, Object.keys(PANELS).map((name) =>
      h("button", { role: "tab", onclick: () => this.open(name) }, icon(name), name)));
    this.message = h("div.message", { role: "alert", hidden: true });
    this.working = h("div.working", { role: "status" }, WORKING);
    this.root = h(`div.itinerant${model.get("fills_window") ? ".whole" : ""}`, {},
      h("header", {}, h("span.brand", {}, "itinerant"), this.models, this.message),
      h("div.middle", {}, h("div.left", {}, this.sentence, this.stage, this.working), this.panel, this.tabs), this.player.element);
    host.append(this.root);
    this.resizing = new ResizeObserver(() => this.repaint());
    this.resizing.observe(this.stage);
    this.watch = setInterval(() => (this.working.hidden = !this.line.since || performance.now() - this.line.since < 600), 200);
    this.line.ask("show");
  }

  get target() {
    return this.branches.at(-1);
  }

  /** The last step that any branch has taken. */
  get head() {
    return Math.max(...this.branches.map((branch) => branch.rows)) - 1;
  }

  receive({ catalogue, setup, frames, step, error }) {
    if (error) this.say(error, true);
    if (!frames) return;
    if (catalogue) Object.assign(this, { catalogue, palette: paletteOf(catalogue.look), selected: null });
    if (setup) Object.assign(this, { setup, branches: setup.branches.map((each) => new Branch(each)) });
    frames.forEach((frame, at) => this.branches[at].take(frame));
    if (this.selected >= this.target.names.length) this.selected = null;
    this.step = step;
    if (catalogue) this.showModel();
    if (setup) this.showBranches();
    if (error) this.player.update(true), this.panels.Settings?.update(true); // a refused value snaps back
  }

  /** Asks for a change, and says so if that restarts or forks the run. */
  async change(command, details, options) {
    const before = { head: this.head, forked: this.branches.length > 1 };
    const reply = await this.line.ask(command, details, options);
    if (reply.error) return reply;
    const restarted = before.head > 0 && (this.target.rows === 1 || command === "scenario") && command !== "fork" && command !== "intervene";
    const forked = !before.forked && this.branches.length > 1 && command !== "try";
    let text = typeof reply.result === "string" ? reply.result : "";
    if (forked) text = command === "fork" ? "Forked. Change one thing, which goes to the fork, and press Play." : "That changed the past, so the run has forked. Press Play.";
    else if (command === "keep") text = "The other run was closed.";
    else if (restarted && command === "try") text = "The lesson's run has replaced yours.";
    else if (restarted) text ||= this.branches.length > 1 ? "The fork starts again from step 0." : "A new run starts from step 0.";
    this.say(text, false, text && (restarted || command === "keep"));
    return reply;
  }

  say(text, isError = false, canUndo = false) {
    clearTimeout(this.fading);
    this.message.hidden = !text;
    this.message.classList.toggle("refused", isError);
    const close = h("button.link", { "aria-label": "Dismiss", onclick: () => this.say("") }, "✕");
    fill(this.message, text && [h("span", {}, text), canUndo && button("Undo", () => (this.say(""), this.line.ask("undo")), ".link"), close]);
    if (!isError) this.fading = setTimeout(() => (this.message.hidden = true), 5000 + 30 * text.length);
  }

  showModel() {
    const { models, name, sentence } = this.catalogue;
    fill(this.models, Object.entries(models).map(([each, title]) => h("button", {
      "aria-current": each === name && "page", onclick: () => each !== name && (this.player.pause(), this.change("model", { name: each })),
    }, title)));
    fill(this.sentence, sentence, " ", h("span", {}, "Click an agent to ask it why."));
    this.panels = { Lessons: this.panels.Lessons };
    this.open(this.tab);
  }

  showBranches() {
    const forked = this.branches.length > 1;
    this.views = this.branches.map((branch) => [new NetworkView(this, branch), new ChartView(this, branch)]);
    this.stage.classList.toggle("forked", forked);
    fill(this.stage, this.views.map(([network, charts], at) => h("section.branch", {},
      forked && h("div.heading", {}, h("b", {}, BRANCHES[at]), h("span", { title: this.difference(at) }, this.difference(at)),
        h("button.link", { "aria-label": `Keep the ${BRANCHES[at].toLowerCase()}`, onclick: () => this.change("keep", { branch: at }) }, "Keep this")),
      h("div.picture", {}, h("div.frame", {}, network.canvas), !forked && legend(this.catalogue, this.palette)),
      h("div.frame.series", {}, charts.canvas))), forked && legend(this.catalogue, this.palette));
  }

  /** What sets one branch apart from the other. */
  difference(at) {
    const own = this.branches[at], other = this.branches[1 - at], text = JSON.stringify;
    const settings = Object.keys(own.start).filter((name) => text(own.start[name]) !== text(other.start[name]));
    const marks = own.marks.filter((mark) => !other.marks.some((each) => text(each) === text(mark)));
    const parts = [...settings.map((name) => `${name} = ${text(own.start[name] ?? "given").replaceAll('"', "")}`), ...marks.map(({ step, label }) => `${label} at ${step}`)];
    return parts.join(", ") || (at && own.marks.length === other.marks.length ? "no change yet" : "");
  }

  open(tab) {
    const changed = tab !== this.tab;
    this.tab = tab;
    if (!this.catalogue) return;
    for (const each of this.tabs.children) each.setAttribute("aria-selected", each.textContent === tab);
    const { element } = (this.panels[tab] ??= new PANELS[tab](this));
    if (element !== this.panel.firstChild) fill(this.panel, element).scrollTop = 0;
    if (changed && tab === "Why") this.line.ask("show");
    this.panels[tab].update();
  }

  select(agent) {
    this.selected = agent;
    if (agent !== null && this.tab !== "Why" && this.tab !== "Intervene") this.open("Why");
    else this.line.ask("show");
  }

  repaint() {
    this.root?.setAttribute("aria-busy", true);
    this.request ??= requestAnimationFrame(() => {
      this.request = null;
      if (this.setup) this.paint();
      this.root.setAttribute("aria-busy", Boolean(this.request || this.line.since));
    });
  }

  paint() {
    const { steps } = this.catalogue, span = Math.min(WINDOW, Math.max(steps, Math.ceil((2 * this.head) / steps) * (steps / 2)));
    // The window moves only when the step on show leaves it, so that dragging is steady.
    const first = clamp(this.window[0], this.step - span, this.step);
    this.window = [clamp(first, 0, Math.max(0, this.head - span)), span];
    const key = [this.setup.revision, this.step, this.head, this.selected, this.stage.clientWidth, this.stage.clientHeight].join();
    const fresh = key !== this.key;
    if (fresh || this.moving) this.moving = this.views.map(([network]) => network.draw()).includes(true);
    if (fresh) for (const [, charts] of this.views) charts.draw();
    this.key = key;
    this.player.update();
    this.panels[this.tab].update();
    if (this.moving) this.repaint();
  }

  close() {
    this.closed = true;
    this.player.pause();
    this.line.close();
    this.resizing.disconnect();
    clearInterval(this.watch);
  }
}

export default {
  render({ model, el }) {
    const page = new Page(model, el);
    return () => page.close();
  },
};
