// The controls, made from the parameters' declarations.

const NETWORK_NAMES = {
  erdos_renyi: "Random (Erdős–Rényi)", watts_strogatz: "Small world (Watts–Strogatz)", barabasi_albert: "Hubs (Barabási–Albert)", les_miserables: "Les Misérables",
};
const SOURCES = { paper: "from the paper", calibrated: "calibrated", chosen: "chosen" };

const KEYS_REST = 350; // milliseconds after the last arrow key, before a slider's value is sent

/** A number as people type it, with the minus sign that the page prints or with a decimal comma. */
const typed = (text) => text.trim().replace(/[−–]/g, "-").replace(/^(-?0?),(?=\d+$)|^(-?\d+),(?!\d{3}$)(?=\d+$)/, "$1$2.");

/** A box that shows a value of the run's, but not while someone's own is in it, being typed or on its way. */
class Entry {
  constructor(label, commit, attributes = {}) {
    Object.assign(this, { commit, edits: 0, answered: 0 });
    this.box = h("input.value", { "aria-label": label, ...attributes, oninput: () => this.edits++, onchange: () => this.send() });
    this.box.onblur = () => this.box.value === `${this.value}` && (this.answered = this.edits); // typed, and put back
  }

  async send() {
    const edits = ++this.edits;
    await this.commit(typed(this.box.value));
    this.answered = Math.max(this.answered, edits);
    this.show(this.value);
  }

  show(value) {
    this.value = value;
    if (this.answered !== this.edits) return;
    if (this.box.value !== `${value}`) this.box.value = value;
    if (this.range) this.range.value = value;
  }

  slider(attributes) {
    let byKey = false, timer;
    return (this.range = h("input", {
      type: "range", ...attributes, onkeydown: () => (byKey = true), onpointerdown: () => (byKey = false),
      onpointercancel: () => ((this.answered = this.edits), this.show(this.value)), // the finger was scrolling
      oninput: () => (clearTimeout(timer), this.edits++, (this.box.value = this.range.value)),
      onchange: () => (byKey ? (timer = setTimeout(() => this.send(), KEYS_REST)) : this.send()),
    }));
  }
}

class SettingsPanel {
  constructor(page) {
    const { groups, look, presets, has_paper } = page.catalogue;
    Object.assign(this, { page, shows: [], declared: Object.assign({}, ...Object.values(groups)) });
    this.presets = select("Condition", presets.map((title) => [title, title]), (title) => page.change("preset", { title }, { kind: "preset" }));
    this.presets.append(h("option", { value: "", disabled: true }, "Your own settings"));
    const rest = Object.entries(groups).map(([group, members]) => [group, Object.keys(members).filter((name) => !look.featured.includes(name))]);
    this.note = h("p.caveat", {}, "These are the fork's settings. The original stays as it is.");
    this.slow = h("details.slow", { hidden: true }, h("summary", {}, "Some of this model runs in plain Python"),
      h("p.hint", {}, "The results are the same, but come more slowly. These lines could not be compiled:"), h("pre.script"));
    this.element = h("div", {}, this.note,
      presets.length > 0 && h("label.field", {}, h("b", {}, "Condition"), this.presets),
      look.featured.map((name) => this.control(name)),
      h("h3", {}, "All other parameters"),
      rest.map(([group, names]) => names.length > 0 && h("details", {}, h("summary", {}, group), names.map((name) => this.control(name)))),
      h("p.hint", {}, "A “live” parameter applies from the next step, and one that “resets” starts the run again.",
        has_paper && " “Calibrated” values were fitted to the paper's results, since its own could not be obtained. “Chosen” ones are ours."), this.slow);
  }

  control(name) {
    const about = this.declared[name], set = (value) => this.page.change("set", { values: { [name]: value } }, { kind: name });
    const kind = name === "network" ? "network" : about.choices.length ? "choice" : about.low !== null ? "slider" : about.kind === "bool" ? "tick" : about.kind === "dict" ? "table" : "text";
    const [beside, below, show] = this[kind](name, about, set);
    this.shows.push([kind, (values, branch) => show(values[name], values, branch)]);
    const source = [this.page.catalogue.has_paper && SOURCES[about.source], about.equation && `eq ${about.equation}`].filter(Boolean).join(" · ");
    return this.page.reader.explained(h("div.control", { "data-name": name },
      h("div.head", {}, h("code", {}, name), symbol(about.symbol), beside), below,
      h("p.hint", {}, kind === "network" ? "Who can meet whom." : about.meaning, " ", h("span.source", {}, source), " ",
        about.live ? h("span.tag.live", { title: "Applies from the next step" }, "live") : h("span.tag", { title: "Starts the run again" }, "resets"))));
  }

  slider(name, about, set) {
    const [low, high] = about.slider, step = about.kind === "int" ? 1 : roundStep((high - low) / 200);
    const top = high >= about.high && !about.high_included ? high - step : high;
    const entry = new Entry(name, set, { title: about.allowed, inputmode: about.low >= 0 && "decimal" }); // that keypad has no minus
    const range = entry.slider({ min: low > 0 && low < step ? step : low, max: top, step, "aria-label": `${name} slider` });
    return [entry.box, range, (value, values) => {
      entry.show(value);
      entry.box.disabled = range.disabled = name === "n_agents" && values.network === null; // a given network sets it
    }];
  }

  text(name, about, set) {
    const entry = new Entry(name, set);
    return [entry.box, null, (value) => entry.show(value)];
  }

  tick(name, about, set) {
    const box = h("input", { type: "checkbox", "aria-label": name, onchange: () => set(box.checked) });
    return [box, null, (value) => (box.checked = value)];
  }

  choice(name, about, set) {
    const menu = select(name, about.choices.map((each) => [each, each]), set);
    return [menu, null, (value) => (menu.value = value)];
  }

  network(name, about, set) {
    const menu = select(name, this.page.catalogue.networks.map((each) => [each, NETWORK_NAMES[each] ?? titled(each)]), set);
    const given = menu.appendChild(h("option", { value: "", disabled: true })), note = h("p.hint.note.name");
    return [menu, [upload(this.page, "Upload a network", (file) => new NetworkPreview(this.page, file).ask({})), note], (value, _, branch) => {
      given.textContent = branch.note.split(/[:(]/)[0].trim() || "A given network";
      menu.value = value ?? this.page.catalogue.networks.find((each) => branch.note.startsWith(`${each}:`)) ?? "";
      given.hidden = menu.value !== "";
      note.textContent = branch.note;
    }];
  }

  /** Heterogeneity: a spread for any parameter that can differ between agents. */
  table(name, about, set) {
    const list = h("div"), names = Object.keys(this.declared).filter((each) => this.declared[each].personal && this.declared[each].low !== null);
    // Each change is made to the spreads as they are when its turn comes.
    const change = (each, value) => this.page.change("set", () => ({ values: { [name]: { ...this.page.target.start[name], [each]: value } } }), { kind: name });
    const rows = names.map((each) => {
      const entry = new Entry(`Spread of ${each}`, (value) => change(each, value));
      return [entry, list.appendChild(h("div.head", {}, h("code", {}, each), entry.box, button("Remove", () => change(each, undefined))))];
    });
    const menu = list.appendChild(select(name, [["", "Add a parameter…"], ...names.map((each) => [each, each])], (each) => each && change(each, 0.1)));
    return [null, list, (spreads) => {
      rows.forEach(([entry, line], at) => (line.hidden = !(names[at] in spreads)) || entry.show(spreads[names[at]]));
      menu.value = "";
    }];
  }

  update() {
    const { target, step, changes, pending } = this.page, made = target.marks.filter((mark) => mark.step <= step);
    const lines = this.page.interpreted.join("\n");
    if (this.slow.lastChild.textContent !== lines) (this.slow.lastChild.textContent = lines), (this.slow.hidden = !lines);
    if (target === this.target && `${changes} ${made.length}` === this.key) return;
    this.note.hidden = this.page.branches.length < 2;
    Object.assign(this, { target, key: `${changes} ${made.length}` });
    const values = target.values(step);
    // A menu or tick keeps what was chosen until the reply, as an entry does by itself.
    for (const [kind, show] of this.shows) if (kind === "slider" || !pending) show(values, target);
    if (!pending) this.presets.value = made.some((mark) => Object.keys(mark.values).length) ? "" : (target.preset ?? "");
  }
}
