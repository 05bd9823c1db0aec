// Lessons, interventions, and what can be saved.

/** Only for the lessons, which the server renders from the package's own Markdown. */
const prose = (tag, html) => Object.assign(h(tag), { innerHTML: html });

class LessonsPanel {
  constructor(page) {
    Object.assign(this, { page, element: h("div.lessons") });
    this.list();
  }

  list() {
    const { lessons } = this.page.catalogue;
    fill(this.element, lessons.map((lesson, at) => [
      lesson.group !== lessons[at - 1]?.group && h("h3", {}, lesson.group),
      button([h("span.badge", {}, at + 1), lesson.title], () => this.open(at), ".lesson")]));
  }

  open(at) {
    const lesson = this.page.catalogue.lessons[at];
    fill(this.element, button("← All lessons", () => this.list(), ".link"),
      h("h2", {}, `${at + 1}. ${lesson.title}`), prose("p", lesson.introduction),
      h("h3", {}, "Things to try"), lesson.trials.map(({ title, text }, trial) =>
        h("div.trial", {}, button([icon("play"), title], () => this.load(at, trial)), prose("p", text))),
      h("h3", {}, "Things to notice"), h("ul", {}, lesson.notice.map((text) => prose("li", text))),
      h("h3", {}, "Questions"), lesson.questions.map(({ ask, answer }) => h("details", {}, prose("summary", ask), prose("p", answer))));
    this.element.parentElement.scrollTop = 0;
  }

  async load(lesson, trial) {
    this.page.player.pause();
    const { result } = await this.page.change("try", { lesson, trial });
    if (result) this.page.player.play(result);
  }

  update() {}
}

class IntervenePanel {
  constructor(page) {
    Object.assign(this, { page, list: h("ul.marks"), who: [] });
    this.element = h("div", {}, page.catalogue.look.offers.map((offer) => this.offer(offer)),
      h("div.offer", {}, h("b", {}, "Change a parameter"),
        h("p.hint", {}, "Any setting marked “live” applies from the next step."), button("Go to the parameters", () => page.open("Settings"))),
      h("p.hint", {}, "To ask “what if?”, drag back to any step and intervene there. The run forks, and both futures go on with the same noise."),
      h("h3", {}, "Interventions in this run"), this.list);
  }

  offer({ kind, title, meaning, fields }) {
    const reads = [], inputs = Object.entries(fields).map(([name, [label, value]]) => {
      if (value === null) return h("p.field", {}, `${label}: `, this.who[this.who.push(h("span")) - 1]);
      const isTick = typeof value === "boolean", input = isTick ? h("input", { type: "checkbox", checked: value }) : h("input.value", { value });
      reads.push(() => [name, isTick ? input.checked : input.value]);
      return h("label.field.apart", {}, label, input);
    });
    const apply = () => {
      const agent = Object.values(fields).some(([, value]) => value === null) ? this.page.selected : null;
      this.page.change("intervene", { kind, details: Object.fromEntries(reads.map((read) => read())), agent });
    };
    return h("div.offer", {}, h("b", {}, title), h("p.hint", {}, meaning), inputs, button(title, apply, ".main"));
  }

  update() {
    const { target, selected, player } = this.page;
    if (this.marks === target.marks && this.selected === selected) return;
    Object.assign(this, { marks: target.marks, selected });
    for (const who of this.who) {
      fill(who, selected === null ? "anyone, or click an agent" : [`agent ${target.names[selected]} `, button("or anyone", () => this.page.select(null), ".link")]);
    }
    fill(this.list, target.marks.length ? target.marks.map(({ step, label }) =>
      h("li", {}, button(`At ${step}`, () => player.seek(step), ".link"), ` ${label}`)) : h("li.hint", {}, "None yet."));
  }
}

class SavePanel {
  constructor(page) {
    Object.assign(this, { page, script: h("pre.script"), branch: new BranchChoice(page, () => this.update()) });
    const files = [
      ["model.csv", "Time series (CSV)"], ["agents.csv", "Agents (CSV)"], ["figure.png", "Figure (PNG)"],
      ["scenario.json", "Scenario (JSON)"], ["run.py", "Script (Python)"],
    ];
    this.element = h("div", {}, this.branch.element, h("h3", {}, "Take the whole run away"),
      h("div.files", {}, files.map(([name, label]) => button([icon("Save"), label], () => this.save(name)))),
      h("p.hint", {}, "A scenario holds the settings, the seed and the interventions. This page opens it, and so does ", h("code", {}, "itinerant run FILE"), "."),
      upload(page, "Open a scenario", "scenario"), h("h3", {}, "The same run in Python"), this.script);
  }

  async file(name) {
    return (await this.page.line.ask("download", { name, branch: this.branch.update() })).result;
  }

  async save(name) {
    const file = await this.file(name);
    if (!file) return;
    const href = URL.createObjectURL(new Blob([file.content]));
    h("a", { href, download: file.name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
  }

  async update() {
    const branch = this.branch.update(), key = `${this.page.setup.revision} ${branch} ${this.page.branches[branch].rows}`;
    if (key === this.key || this.asking) return;
    Object.assign(this, { key, asking: true });
    const file = await this.file("run.py");
    if (file) this.script.textContent = new TextDecoder().decode(file.content);
    setTimeout(() => ((this.asking = false), this.page.repaint()), 300);
  }
}
