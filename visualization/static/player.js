// Play, Pause and Step, the slider that rewinds, and the speed.

const SPEEDS = [1, 2, 4, 8, 15, 30, 60, 150, 500, 2000]; // steps a second

class Player {
  /** `buttons` and `settings` are a page's further controls. */
  constructor(page, buttons = [], settings = []) {
    Object.assign(this, { page, playing: false, speed: 15, turn: 0 });
    this.playButton = control("Play", () => page.play(), ".main");
    this.pauseButton = control("Pause", () => this.pause());
    this.counter = h("b.step-counter", {}, "0");
    this.slider = h("input.timeline", { type: "range", min: 0, value: 0, "aria-label": "Rewind", oninput: () => this.seek(Number(this.slider.value)) });
    this.marks = h("div.ticks");
    const speed = h("span.speed", {}, `${this.speed}/s`);
    this.element = h("footer", {},
      h("div.buttons", {}, this.playButton, this.pauseButton, control("Step", () => this.stepOnce()), buttons),
      h("div.time", {}, h("span.count", {}, "Step ", this.counter), h("div.rewind", {}, this.marks, this.slider),
        h("label", {}, h("span.word", {}, "Speed"), h("input.pace", {
          type: "range", min: 0, max: SPEEDS.length - 1, value: SPEEDS.indexOf(this.speed), "aria-label": "Speed",
          oninput: (event) => (speed.textContent = `${(this.speed = SPEEDS[event.target.value])}/s`),
        }), speed)),
      h("div.buttons.seed", {}, settings));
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
      const { error, result: ending } = await page.go("advance", { steps });
      if (error || ending) break;
    }
    if (turn === this.turn) this.pause();
  }

  pause() {
    this.turn++;
    this.show(false);
    this.page.repaint();
  }

  stepOnce() {
    this.pause();
    this.page.go("advance", { steps: 1 });
  }

  show(playing) {
    this.playing = playing;
    this.playButton.classList.toggle("main", !playing);
    this.pauseButton.classList.toggle("main", playing);
  }

  async seek(step) {
    this.pause();
    const asked = (this.sought = this.page.go("seek", { step }));
    await asked;
    if (this.sought === asked) this.sought = null;
    this.page.repaint();
  }

  /** K plays or pauses, J and L step back and on, unless a field has the keys. */
  press({ key, target, ctrlKey, metaKey, altKey }) {
    if (ctrlKey || metaKey || altKey || target.closest?.("select, dialog, input:not([type])") || !this.page.setup) return;
    if (key === "k") this.playing ? this.pause() : this.page.play();
    if (key === "j") this.seek(Math.max(0, this.page.step - 1));
    if (key === "l") this.stepOnce();
  }

  update() {
    const { page } = this, end = Math.max(1, page.branches.every((each) => each.hasEnded) ? page.head : Math.min(Math.max(page.head, page.catalogue.steps), page.setup.last_step));
    this.counter.textContent = page.step;
    this.slider.max = end;
    if (!this.sought) this.slider.value = page.step;
    this.slider.style.setProperty("--shown", `${(100 * this.slider.value) / end}%`);
    this.slider.style.setProperty("--taken", `${(100 * page.head) / end}%`);
    const ticks = page.target.marks.filter(({ step }) => step <= end).map(({ step, label }) =>
      h("span", { style: `left: ${(100 * step) / end}%`, title: `Step ${step}: ${label}` }, "▼"));
    if (ticks.length || this.marks.firstChild) fill(this.marks, ticks);
  }
}
