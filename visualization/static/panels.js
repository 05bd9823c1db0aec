// Lessons, interventions, and what can be saved.

/** Only for the lessons, which the server renders from the package's own Markdown. */
const prose = (tag, html) => Object.assign(h(tag), { innerHTML: html });

/** A trial's figures, under the names that Analyse and Compare give them. */
function figuresTable({ figures, steps }) {
  const sides = figures[0].shown.length > 1 ? BRANCHES : [""];
  return h("table.figures", {}, row(["", ...sides], "th"), figures.map(({ meaning, shown, means }) => [
    h("tr.topic", {}, h("th", { colspan: 3 }, meaning)), row([`This run, at step ${steps}`, ...shown]), row(["Average over many seeds", ...means])]));
}

class LessonsPanel {
  constructor(page) {
    Object.assign(this, { page, element: h("div.lessons") });
  }

  /** Lessons count from 1, and null is the list. */
  open(lesson) {
    this.page.lesson = lesson;
    this.page.repaint();
    this.update();
    this.page.panel.scrollTop = 0;
    this.element.querySelector("button").focus({ preventScroll: true });
  }

  update() {
    const { lesson, catalogue: { lessons }, reader } = this.page;
    if (lesson === this.shown) return;
    this.shown = lesson;
    fill(this.element, lessons[lesson - 1] ? reader.explained(this.lesson(lesson, lessons[lesson - 1])) : lessons.map(({ group, title }, at) => [
      group !== lessons[at - 1]?.group && h("h3", {}, group), button([h("span.badge", {}, at + 1), title], () => this.open(at + 1), ".lesson")]));
  }

  lesson(count, { title, introduction, trials, notice, questions }) {
    return h("div", { "data-lesson": count }, button("← All lessons", () => this.open(null), ".link"),
      h("h2", {}, `${count}. ${title}`), prose("p", introduction), h("p.hint", {}, "Click a dotted word or an equation's number to have it explained."),
      h("h3", {}, "Things to try"), trials.map((trial, at) => h("div.trial", {},
        prose("p", trial.ask), button([icon("play"), trial.title], () => this.load(count - 1, at, trial)),
        h("details", {}, h("summary", {}, "What happens?"), prose("p", trial.answer), figuresTable(trial)))),
      h("h3", {}, "Things to notice"), h("ul", {}, notice.map((text) => prose("li", text))),
      h("h3", {}, "Questions"), questions.map(({ ask, answer }) => h("details", {}, prose("summary", ask), prose("p", answer))));
  }

  async load(lesson, trial, { chart }) {
    const { page } = this;
    page.player.pause();
    const { turn } = page.player, { result } = await page.change("try", { lesson, trial }, { kind: "try" });
    if (!result) return;
    page.reveal(chart);
    if (turn === page.player.turn) page.player.play(result); // unless something else was pressed meanwhile
  }
}

class IntervenePanel {
  constructor(page) {
    Object.assign(this, { page, list: h("div"), menus: [] });
    this.people = page.catalogue.kinds.includes("add_agent") ? new PeopleOffers(page) : null;
    this.element = page.reader.explained(h("div", {}, page.catalogue.look.offers.map((offer, at) => this.offer(offer, at)), this.people?.element, this.list,
      h("p.hint", {}, "Under Settings, any parameter marked “live” can be changed in mid-run too."),
      h("p.hint", {}, "To ask “what if?”, drag back to any step and intervene there. The run forks, and both futures go on with the same luck.")));
  }

  offer({ kind, title, meaning, fields, newcomer }, offer) {
    const { page } = this, reads = [], inputs = Object.entries(fields).map(([name, [label, value]]) => {
      if (value === null) return this.menus[this.menus.push(new AgentChoice(page, label, "Anyone")) - 1].element;
      const isTick = typeof value === "boolean", input = isTick ? h("input", { type: "checkbox", checked: value }) : h("input.value", { value, "aria-label": label });
      reads.push(() => [name, isTick ? input.checked : typed(input.value)]);
      return h("label.field.apart", {}, label, input);
    });
    const apply = (event) => {
      const whom = page.target.names.includes(page.selected) ? Object.keys(fields).filter((name) => fields[name][1] === null) : [];
      const details = Object.fromEntries(reads.map((read) => read()));
      if (newcomer) once(() => page.change("admit", { name: "", ties: null, values: details, offer }))(event);
      else page.change("intervene", { kind, details, agents: Object.fromEntries(whom.map((name) => [name, page.selected])) });
    };
    return h("div.offer", {}, h("b.name", {}, title), h("p.hint", {}, meaning), inputs, button(title, apply, ".main"));
  }

  update() {
    const { page } = this, { branches, setup: { revision } } = page;
    for (const menu of this.menus) menu.update(page.target);
    this.people?.update();
    if (branches === this.branches) return;
    this.branches = branches;
    const item = (branch, { step, label, place }) => h("li", {}, button(`At ${step}`, () => page.player.seek(step), ".link"), h("span", {}, label),
      h("button.link", { "aria-label": `Remove ${label} at ${step}`, onclick: (event) => event.detail < 2 && page.change("remove", { branch, place, revision }) }, "Remove"));
    fill(this.list, branches.map(({ marks }, branch) => [
      h("h3", {}, `Interventions in ${branches.length > 1 ? `the ${BRANCHES[branch].toLowerCase()}` : "this run"}`),
      h("ul.marks", {}, marks.length ? marks.map((mark) => item(branch, mark)) : h("li.hint", {}, "None yet."))]));
  }
}

const FILES = [
  ["figure.png", "Figure (PNG)"], ["figure.pdf", "Figure (PDF)"], ["figure.svg", "Figure (SVG)"], ["run.gif", "Animation (GIF)"],
  ["panel.png", "Paper's figure (PNG)"], ["model.csv", "Time series (CSV)"], ["agents.csv", "Agents (CSV)"],
  ["scenario.json", "Scenario (JSON)"], ["run.py", "Script (Python)"],
];

class SavePanel {
  constructor(page) {
    Object.assign(this, { page, script: h("pre.script", { tabindex: 0 }), branch: new BranchChoice(page) });
    this.address = h("input.text", { readonly: true, hidden: true, "aria-label": "Link", onfocus: () => this.address.select() });
    const saver = ([name, label]) => button([icon("Save"), label], () => this.save(name));
    this.element = h("div", {}, h("h3", {}, "Hand it out"),
      h("div.files", {}, page.history.name && button([icon("link"), "Copy a link"], () => this.link()), saver(["replay.html", "Save a replay"])), this.address,
      h("p.hint", {}, page.history.name && "A link opens this run, step and lesson on this server. ", "A replay is one file that plays in any browser, offline."),
      h("h3", {}, "Take the whole run away"), this.branch.element, h("div.files", {}, FILES.map(([name, label]) => saver([name, page.catalogue.has_paper ? label : label.replace("Paper", "Model")]))),
      h("p.hint", {}, coded("A scenario holds the settings, the seed and the interventions. This page opens it, and so does `itinerant run FILE`.")),
      upload(page, "Open a scenario", ({ filename, file }) => page.change("scenario", { filename }, { file })), h("h3", {}, "The same run in Python"), this.script);
  }

  async file(name) {
    return (await this.page.line.ask("download", () => ({ name, branch: this.page.focus }))).result;
  }

  async save(name) {
    const file = await this.file(name);
    if (!file) return;
    const href = URL.createObjectURL(new Blob([file.content]));
    h("a", { href, download: file.name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
  }

  get place() {
    return [this.page.setup.revision, this.page.step, this.page.lesson].join();
  }

  async link() {
    const { page, address } = this;
    page.player.pause();
    const { result } = await page.line.ask("link", { lesson: page.lesson });
    if (!result) return;
    Object.assign(address, { value: `${location.origin}${location.pathname}#${result}`, hidden: false }).focus();
    this.linked = this.place;
    // Browsers give the clipboard only to HTTPS pages, and a classroom's server seldom is one.
    const copied = await navigator.clipboard?.writeText(address.value).then(() => true, () => false) || document.execCommand("copy");
    const local = ["localhost", "127.0.0.1"].includes(location.hostname) ? " Its address works only on this computer." : "";
    page.say(`${copied ? "The link is copied." : "Copy the link from the box."}${local}`);
  }

  async update() {
    const { page } = this, subject = () => [page.setup.revision, page.focus, page.branches[page.focus].rows].join();
    this.branch.update();
    this.address.hidden = this.linked !== this.place;
    if (subject() === this.key) return;
    this.script.textContent = page.player.playing ? "Pause to see it." : "";
    this.key = null;
    if (this.asking || page.player.playing) return;
    this.asking = true;
    let key;
    const { result } = await page.line.ask("download", () => ((key = subject()), { name: "run.py", branch: page.focus }));
    Object.assign(this, { key, asking: false });
    if (result && key === subject()) this.script.textContent = new TextDecoder().decode(result.content);
    page.repaint();
  }
}
