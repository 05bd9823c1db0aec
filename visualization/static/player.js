// Play, Pause, Step and Reset, the slider that rewinds, the speed and the seed.

const SPEEDS = [1, 2, 4, 8, 15, 30, 60, 150, 500, 2000]; // steps a second

class Player {
  constructor(page) {
    Object.assign(this, { page, playing: false, speed: 15, turn: 0 });
    const control = (name, onclick, style = "") => button([icon(name.toLowerCase()), name], onclick, style);
    this.playButton = control("Play", () => this.play(), ".main");
    this.pauseButton = control("Pause", () => this.pause());
    this.forkButton = control("Fork", () => (this.pause(), page.change("fork")));
    this.forkButton.title = "Split the run at this step, to change one thing and watch both futures";
    this.counter = h("b.step-counter", {}, "0");
    this.slider = h("input.timeline", { type: "range", min: 0, value: 0, "aria-label": "Rewind", oninput: () => this.seek(Number(this.slider.value)) });
    this.marks = h("div.ticks");
    this.seed = h("input.value", { "aria-label": "Seed", inputmode: "numeric", onchange: () => this.reset(this.seed.value.trim()) });
    const speed = h("span.speed", {}, `${this.speed}/s`);
    this.element = h("footer", {},
      this.playButton, this.pauseButton,
      control("Step", () => (this.pause(), page.line.ask("advance", { steps: 1 }))), control("Reset", () => this.reset()),
      h("span.count", {}, "Step ", this.counter), h("div.rewind", {}, this.marks, this.slider), this.forkButton,
      h("label", {}, "Speed", h("input.pace", {
        type: "range", min: 0, max: SPEEDS.length - 1, value: SPEEDS.indexOf(this.speed), "aria-label": "Speed",
        oninput: (event) => (speed.textContent = `${(this.speed = SPEEDS[event.target.value])}/s`),
      }), speed),
      h("label", {}, "Seed", this.seed), button("New", () => this.reset(`${Math.floor(Math.random() * 1e4)}`)));
    this.element.lastChild.setAttribute("aria-label", "New seed");
    this.pause();
  }

  /** Asks for the steps that are due, but only once the last answer has been painted. */
  async play(until = Infinity) {
    const turn = ++this.turn, { page } = this;
    this.show(true);
    let then = performance.now(), due = 1;
    while (turn === this.turn && page.step < until) {
      const now = await new Promise(requestAnimationFrame);
      due = Math.min(due + (Math.max(now - then, 0) * this.speed) / 1000, Math.max(1.5, this.speed / 4));
      then = now;
      if (due < 1 || turn !== this.turn) continue;
      const steps = Math.min(Math.floor(due), until - page.step);
      due -= steps;
      if ((await page.line.ask("advance", { steps })).error) break;
    }
    if (turn === this.turn) this.pause();
  }

  pause() {
    this.turn++;
    this.show(false);
    this.page.repaint();
  }

  show(playing) {
    this.playing = playing;
    this.playButton.classList.toggle("main", !playing);
    this.pauseButton.classList.toggle("main", playing);
  }

  async seek(step) {
    this.pause();
    const asked = (this.sought = this.page.line.ask("seek", { step }, { latest: true }));
    await asked;
    if (this.sought === asked) this.sought = null;
  }

  reset(seed) {
    this.pause();
    this.page.change("reset", { seed });
  }

  update(force) {
    const { page } = this, end = Math.min(Math.max(page.head, page.catalogue.steps), page.setup.last_step);
    this.counter.textContent = page.step;
    this.slider.max = end;
    if (!this.sought) this.slider.value = page.step;
    this.slider.style.setProperty("--shown", `${(100 * this.slider.value) / end}%`);
    this.slider.style.setProperty("--taken", `${(100 * page.head) / end}%`);
    const ticks = page.target.marks.filter(({ step }) => step <= end).map(({ step, label }) =>
      h("span", { style: `left: ${(100 * step) / end}%`, title: `Step ${step}: ${label}` }, "▼"));
    if (ticks.length || this.marks.firstChild) fill(this.marks, ticks);
    this.forkButton.disabled = page.branches.length > 1;
    if (force || this.shownSeed !== page.setup.seed) this.seed.value = this.shownSeed = page.setup.seed;
  }
}
