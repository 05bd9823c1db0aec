// Files from the viewer's computer. A network is shown, and its columns can be picked, before it is used.

const ROLES = [["", "Not used"], ["from", "Person"], ["to", "Tied to"], ["weight", "Weight"]];

function upload(page, label, use) {
  const input = h("input", {
    type: "file", "aria-label": label,
    onchange: async () => {
      const [file] = input.files, limit = page.catalogue.max_upload;
      if (!file) return;
      if (file.size > limit) page.say(`${file.name} is too large: the page takes files of up to ${limit / 1e6} MB.`, true);
      else await use({ filename: file.name, file: await file.arrayBuffer() });
      input.value = "";
    },
  });
  return h("label.upload", {}, input, `${label}…`);
}

class NetworkPreview {
  constructor(page, { filename, file }) {
    Object.assign(this, { page, filename, file, sheet: page.reader.sheet, form: h("div"), outcome: h("div.preview", { role: "status" }) });
    this.accept = button("Use this network", () => this.use(), ".main");
  }

  /** Only the reply to the last choice is shown, and nothing can be accepted until it has come. */
  async ask(choices) {
    const { page, filename, file } = this;
    this.choices = choices;
    this.accept.disabled = true;
    fill(this.outcome, h("p.empty", {}, "Reading…"));
    const { result, error } = await page.line.ask("preview", { filename, ...choices }, { file });
    if (choices !== this.choices || (error && !this.form.isConnected)) return;
    if (!this.form.isConnected) {
      page.say("");
      this.sheet.show(`Check ${filename}`, this.form, this.outcome, h("div.accept", {}, this.accept));
    }
    if (result) this.showForm(result);
    this.showOutcome(result ?? { unclear: error });
  }

  use() {
    this.sheet.element.close();
    this.page.change("network", { filename: this.filename, ...this.choices }, { file: this.file });
  }

  showForm({ rows, columns, layouts, parts, layout, header, part, roles }) {
    const choose = (change) => this.ask({ ...this.choices, ...change }), focused = document.activeElement?.getAttribute("aria-label");
    const menu = (label, options, value, onchange) => Object.assign(select(label, options, onchange), { value });
    const field = (label, ...rest) => h("label.field", {}, h("b", {}, label), menu(label, ...rest));
    const unsure = ["", "Choose…"], isList = !["matrix", "two-mode"].includes(layout);
    if (!this.choices.columns) this.roles = roles;
    this.filters ??= [["where", "Only rows with", "wave=1"], ["nobody", "Words for nobody", "NA,-"]].map(([name, label, placeholder]) =>
      h("label.field", {}, h("b", {}, label), h("input.text", { placeholder, onchange: ({ target }) => choose({ [name]: target.value.trim() || undefined }) })));
    const top = [
      parts.length > 1 && field("Sheet or network", [unsure, ...parts.map((name) => [name, name])], part ?? "", (name) => this.ask({ part: name || undefined })),
      rows.length > 0 && [
        field("Layout", [unsure, ...Object.entries(layouts)], layout ?? "", (name) => choose({ layout: name || undefined, columns: undefined })),
        field("First row", [unsure, ["true", "Names the columns"], ["false", "Is data"]], `${header ?? ""}`, (value) => choose({ header: value || undefined })),
        h("div.scroll.rows", { tabindex: 0 }, h("table.name", {},
          isList && row(columns.map((name, at) => menu(`Use of ${name}`, ROLES, this.roles[at] ?? "", (role) => this.assign(at, role))), "th"),
          rows.map((cells, at) => row(columns.map((_, place) => cells[place] ?? ""), at === 0 && header ? "th" : "td"))))]];
    if (!this.top) fill(this.form, (this.top = h("div")), (this.more = h("details", {}, h("summary", {}, "More choices"), this.filters)));
    const scrolled = this.top.querySelector(".rows")?.scrollLeft ?? 0;
    fill(this.top, top).querySelector(".rows")?.scrollTo(scrolled, 0);
    this.more.hidden = !rows.length;
    [...this.top.querySelectorAll("select")].find((each) => each.getAttribute("aria-label") === focused)?.focus();
  }

  assign(column, role) {
    this.roles = this.roles.map((each, at) => (at === column ? role : each === role && role !== "to" ? "" : each));
    const [from, to, weight] = ["from", "to", "weight"].map((name) => this.roles.flatMap((each, at) => (each === name ? [at + 1] : [])));
    if (from.length && to.length && !(weight.length && to.length > 1)) {
      return this.ask({ ...this.choices, columns: [...from, ...to, ...weight], layout: to.length > 1 ? "nominations" : weight.length ? "edges" : undefined });
    }
    this.choices = { ...this.choices, columns: [] };
    this.showForm(this.last);
    this.showOutcome({ unclear: "Mark one column as “Person” and at least one as “Tied to”. A weight, of which 0 is no tie, goes with just one “Tied to”." });
  }

  showOutcome(found) {
    const { people, unclear } = found;
    if (found.rows) this.last = found;
    this.accept.disabled = !people;
    if (!people) return fill(this.outcome, h("p.caveat", {}, unclear));
    const { names, pairs } = people, branch = new Branch({ people: { ...people, ties: pairs } }), partners = names.map(() => []);
    branch.frame = { colours: new Float32Array(names.length), badges: [], pairs: [], weights: [] };
    const look = { legend: [], colours: [GREY] }, viewer = { catalogue: { look }, palette: paletteOf(look), selected: null, branches: [], invitation: (name) => name, select() {} };
    const view = new NetworkView(viewer, branch);
    for (let at = 0; at < pairs.length; at++) partners[pairs[at]].push(names[pairs[at ^ 1]]);
    fill(this.outcome, h("p.lead.note", {}, people.note), view.frame,
      h("details", {}, h("summary", {}, "Each person's ties"), h("ul.ties", {}, names.map((name, at) => h("li", {}, h("b", {}, name), `: ${partners[at].join(", ") || "none"}`)))));
    view.update(true);
  }
}
