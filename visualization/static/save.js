// What can be handed out and taken away.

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
