// The page: what it holds, how its parts are laid out, and how a change is made and undone.

const PANELS = {
  Lessons: LessonsPanel, Settings: SettingsPanel, Why: WhyPanel, Intervene: IntervenePanel,
  Analyse: AnalysePanel, Compare: ComparePanel, Save: SavePanel,
};

class Page extends Stage {
  constructor(model, host) {
    super();
    const history = new History(model.get("stored_as")), { tab = "Settings", lesson = null, selected = null, focus = 0 } = history.view;
    Object.assign(this, { history, tab, lesson, selected: selected === null ? null : `${selected}`, focus, panels: {}, scrolls: {}, changes: 0, pending: 0, reader: new Reader(this) });
    this.line = new Line(model, () => ({
      model: this.catalogue?.name, revision: this.setup?.revision, rows: this.branches.map((branch) => branch.rows),
      asked: this.tab === "Why" && this.selected !== null ? { agent: this.selected, branch: this.focus } : null,
      chosen: this.tab === "Intervene" ? this.selected : null,
    }), (reply) => this.receive(reply), () => this.repaint());
    this.layOut(host);
    this.listening = new AbortController();
    const { signal } = this.listening;
    (history.name ? window : this.root).addEventListener("keydown", (event) => this.press(event), { signal });
    if (history.name) this.takeWindow(signal);
    this.watch = setInterval(() => this.check(), 200);
    this.start();
  }

  layOut(host) {
    this.seed = new Entry("Seed", (seed) => this.reset(seed), { inputmode: "numeric" });
    this.forkButton = control("Fork", () => (this.player.pause(), this.change("fork")));
    this.forkButton.title = "Split the run at this step, to change one thing and watch both futures";
    this.player = new Player(this, [control("Reset", () => this.reset()), this.forkButton], [
      h("label", { title: "The number from which all of a run's luck follows" }, "Seed", this.seed.box),
      h("button", { "aria-label": "New seed", onclick: () => this.reset(`${Math.floor(Math.random() * 1e4)}`) }, "New")]);
    this.undoButton = control("Undo", () => this.travel("past", "future"));
    this.redoButton = control("Redo", () => this.travel("future", "past"));
    this.models = new ModelMenu(this);
    this.sentence = h("p.sentence");
    this.panel = h("div.panel", { role: "tabpanel", tabindex: -1 });
    this.tabs = h("div.tabs", { role: "tablist", onkeydown: (event) => this.arrow(event) }, Object.keys(PANELS).map((name) =>
      h("button", { role: "tab", onclick: () => this.open(name) }, icon(name), name)));
    this.notices = new Notices(this);
    this.root = host.appendChild(h(`div.itinerant${this.history.name ? ".whole" : ""}`, { onclick: (event) => this.reader.click(event) },
      h("header", {}, h("span.brand", {}, "itinerant"), this.models.element, h("div.buttons", {}, this.undoButton, this.redoButton)),
      h("div.middle", {}, this.tabs, this.panel, h("div.left", {}, this.sentence, this.stage, this.notices.elements)),
      this.player.element, this.reader.sheet.element));
    // Until there is a run, since a click would start a new one in place of the one that is stored.
    this.root.firstChild.inert = this.player.element.inert = true;
  }

  takeWindow(signal) {
    // When a file is saved, a new page takes the place of the old, whose last picture stands in until it has its own.
    const old = window.itinerantPage;
    old?.close();
    if (old?.stage.firstChild) fill(this.stage, Object.assign(old.stage.firstChild, { inert: true }));
    window.itinerantPage = this;
    addEventListener("pagehide", () => this.setup && this.store(), { signal });
    addEventListener("hashchange", () => this.follow(), { signal });
    document.querySelector("meta[name=viewport]")?.setAttribute("content", "width=device-width, initial-scale=1"); // Solara's forbids zooming
  }

  check() {
    this.notices.showWaiting();
    if (this.setup && this.player.playing) this.store();
    // Solara stops trying to reconnect after a minute or two.
    const kernel = this.history.name && window.solara?.debug?.kernel?.();
    if (kernel?.connectionStatus === "disconnected" && !kernel.isDisposed) kernel.reconnect().catch(() => {});
  }

  // The run, and changes to it

  /** All that it takes to bring back what is on show. */
  get state() {
    return this.setup ? { ...this.setup.keepsake, heads: this.branches.map((branch) => branch.rows - 1), step: this.step } : this.history.stored;
  }

  async start() {
    const { stored, defaults } = this.history;
    if (await this.follow()) return;
    const refusal = this.notices.text;
    const { error } = await this.line.ask(stored ? "restore" : "show", stored ?? {});
    if (error && !this.setup) return this.notices.showSlip(error);
    const edited = Object.keys(defaults ?? {}).filter((name) => name in this.defaults && !same(defaults[name], this.defaults[name]));
    const account = (name) => `${name} now defaults to ${this.defaults[name]}${same(this.target.start[name], this.defaults[name]) ? "" : ", but this run sets its own value"}.`;
    if (refusal || edited.length) this.say(refusal || edited.map(account).join(" "), Boolean(refusal));
  }

  /** Opens the address's link, if it has one, and takes it off, so that a reload keeps what was done since. */
  async follow() {
    const address = this.history.name && location.hash.slice(1);
    if (!address) return false;
    this.player.pause();
    const { error, result } = await this.change("follow", { address });
    window.history.replaceState(window.history.state, "", location.pathname + location.search);
    if (result) (this.lesson = result), this.open("Lessons");
    return !error;
  }

  receive({ catalogue, setup, frames, step, why, partners, interpreted = [], error }) {
    this.notices.working.toggleAttribute("hidden", true);
    if (error) this.say(error, true);
    if (!frames) return;
    const first = !this.setup, wasForked = this.branches.length > 1;
    if (catalogue) Object.assign(this, { catalogue, palette: paletteOf(catalogue.look), views: [] });
    if (setup) Object.assign(this, { setup, branches: setup.branches.map((each) => new Branch(each)) });
    frames.forEach((frame, at) => this.branches[at].take(frame));
    Object.assign(this, { step, why, partners, interpreted });
    if (!setup) return;
    this.notices.slip.hidden = true;
    this.root.firstChild.inert = this.player.element.inert = false;
    this.focus = this.branches.length < 2 ? 0 : first || wasForked ? this.focus : 1;
    const isKnown = this.branches.some(({ names, everyone }) => (everyone?.names ?? []).concat(names).includes(this.selected));
    if (!isKnown || (catalogue && !first)) this.selected = null;
    if (catalogue) this.showModel();
    this.showBranches((at) => h("button.link", { "aria-label": `Keep the ${BRANCHES[at].toLowerCase()}`, onclick: () => this.change("keep", { branch: at }) }, "Keep this"));
    if (why && (why.agent !== this.selected || why.branch !== this.focus)) this.refresh();
    this.store(true);
  }

  store(runs) {
    const { tab, lesson, selected, focus, state: { heads, step } } = this;
    if (runs) this.history.storeRuns(this.setup.keepsake, this.defaults);
    this.history.store("view", { heads, step, tab, lesson, selected, focus });
  }

  async go(command, details) {
    if (!this.player.playing) this.say("");
    const reply = await this.line.ask(command, details, { latest: command === "seek" });
    if (reply.result) this.say(reply.result);
    return reply;
  }

  play() {
    this.say("");
    this.player.play();
  }

  refresh() {
    this.line.ask("show", {}, { latest: true });
  }

  reset(seed) {
    this.player.pause();
    return this.change("reset", { seed }, { kind: "reset" });
  }

  /** Asks for a change that can be undone, and says what it did. See `History.note` for `kind`. */
  change(command, details = {}, { file, kind } = {}) {
    let before;
    this.pending++;
    const after = ({ error, result }) => {
      this.pending--, this.changes++;
      if (error) return;
      this.history.note(before, this.state, kind);
      this.store(true);
      if (!same(before, this.state) || this.notices.isRefusal || typeof result === "string") this.say(this.notices.account(command, before, result));
    };
    return this.line.ask(command, () => ((before = this.state), typeof details === "function" ? details() : details), { file, after });
  }

  /** Undo or Redo. */
  travel(from, to) {
    let left;
    this.player.pause();
    const after = ({ error }) => error || (this.history.moved(from, to, left), this.store(true), this.say(""));
    this.line.ask("restore", () => ((left = this.state), this.history[from].at(-1) ?? null), { after });
  }

  // What is on show

  say(text, isRefusal = false) {
    this.notices.say(text, isRefusal);
  }

  showModel() {
    const { sentence, groups } = this.catalogue;
    this.defaults = Object.fromEntries(Object.values(groups).flatMap(Object.entries).map(([each, about]) => [each, about.default]));
    this.models.show();
    fill(this.sentence, sentence, " ", h("span", {}, "Click an agent to ask it why."));
    Object.assign(this, { panels: { Lessons: this.panels.Lessons }, scrolls: { Lessons: this.scrolls.Lessons } });
    this.showPanel();
  }

  tabButton(name) {
    return this.tabs.children[Object.keys(PANELS).indexOf(name)];
  }

  open(tab) {
    if (tab === this.tab || !this.setup) return;
    this.scrolls[this.tab] = this.panel.scrollTop; // so that a lesson is found again where it was left
    this.tab = tab;
    if (this.notices.isRefusal) this.say("");
    if (tab === "Why" || (tab === "Intervene" && this.selected !== null)) this.refresh();
    this.showPanel();
    this.repaint();
  }

  showPanel() {
    for (const each of this.tabs.children) each.ariaSelected = each === this.tabButton(this.tab);
    const panel = (this.panels[this.tab] ??= new PANELS[this.tab](this));
    panel.update();
    if (panel.element !== this.panel.firstChild) fill(this.panel, panel.element).scrollTop = this.scrolls[this.tab] ?? 0;
  }

  invitation(name) {
    return `Ask ${name} why`;
  }

  select(agent, branch = this.focus) {
    Object.assign(this, { selected: agent, focus: branch });
    if (agent !== null && this.tab !== "Why" && this.tab !== "Intervene") this.open("Why");
    else this.refresh();
    if (this.tab === "Why") this.panel.scrollTop = 0;
    this.panels[this.tab].update();
  }

  focusOn(branch) {
    this.focus = branch;
    this.refresh();
    this.panels[this.tab].update();
  }

  arrow({ key, target }) {
    const move = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 }[key], tabs = [...this.tabs.children];
    const next = move && tabs.at((tabs.indexOf(target) + move) % tabs.length);
    if (next) next.focus(), next.click();
  }

  press(event) {
    this.player.press(event);
    if (!(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "z" || event.target.closest?.("dialog, input:not([type])")) return;
    event.preventDefault();
    (event.shiftKey ? this.redoButton : this.undoButton).click();
  }

  paint() {
    super.paint();
    this.seed.show(this.setup.seed);
    this.forkButton.toggleAttribute("disabled", this.branches.length > 1);
    this.undoButton.toggleAttribute("disabled", !this.history.past.length && !this.pending);
    this.redoButton.toggleAttribute("disabled", !this.history.future.length);
    this.panels[this.tab].update();
    if (!this.player.playing) this.store(); // and in play, only now and then
  }

  close() {
    if (this.setup && !this.closed) this.store();
    this.closed = true;
    this.player.pause();
    this.line.close();
    this.listening.abort();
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
