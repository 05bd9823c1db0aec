// The controls, made from the parameters' declarations.

const NETWORK_NAMES = { erdos_renyi: "Random (Erdős–Rényi)", watts_strogatz: "Small world (Watts–Strogatz)", barabasi_albert: "Hubs (Barabási–Albert)" };
const SOURCES = { paper: "from the paper", calibrated: "calibrated", chosen: "chosen" };

function symbol(text) {
  const [, base, below, above] = text.match(/^([^_^]*)(?:_([^^]*))?(?:\^(.*))?$/);
  return h("span.symbol", {}, base, below && h("sub", {}, below), above && h("sup", {}, above));
}

function upload(page, label, command) {
  const input = h("input", {
    type: "file", "aria-label": label,
    onchange: async () => {
      const [file] = input.files, limit = page.catalogue.max_upload;
      if (!file) return;
      if (file.size > limit) page.say(`${file.name} is too large: the page takes files of up to ${limit / 1e6} MB.`, true);
      else await page.change(command, { filename: file.name }, { file: await file.arrayBuffer() });
      input.value = "";
    },
  });
  return h("label.upload", {}, input, `${label}…`);
}

class SettingsPanel {
  constructor(page) {
    const { groups, look, presets } = page.catalogue;
    Object.assign(this, { page, shows: [], declared: Object.assign({}, ...Object.values(groups)) });
    this.presets = select("Condition", presets.map((title) => [title, title]), (title) => page.change("preset", { title }));
    this.presets.append(h("option", { value: "", disabled: true }, "Your own settings"));
    const rest = Object.entries(groups).map(([group, members]) => [group, Object.keys(members).filter((name) => !look.featured.includes(name))]);
    this.element = h("div", {},
      h("label.field", {}, h("b", {}, "Condition"), this.presets),
      look.featured.map((name) => this.control(name)),
      h("h3", {}, "All other parameters"),
      rest.map(([group, names]) => names.length > 0 && h("details", {}, h("summary", {}, group), names.map((name) => this.control(name)))),
      h("p.hint", {}, "“Calibrated” values were fitted to the paper's results, since its own could not be obtained. “Chosen” ones are ours."));
  }

  control(name) {
    const about = this.declared[name], set = (value) => this.page.change("set", { values: { [name]: value } });
    const kind = name === "network" ? "network" : about.choices.length ? "choice" : about.low !== null ? "slider" : about.kind === "bool" ? "tick" : "table";
    const [beside, below, show] = this[kind](name, about, set);
    this.shows.push((values, branch) => show(values[name], values, branch));
    const source = [SOURCES[about.source], about.equation && `eq ${about.equation}`].filter(Boolean).join(" · ");
    return h("div.control", { "data-name": name },
      h("div.head", {}, h("code", {}, name), symbol(about.symbol), beside), below,
      h("p.hint", {}, kind === "network" ? "Who can meet whom." : about.meaning, " ", h("span.source", {}, source), " ",
        about.live ? h("span.tag.live", { title: "Applies from the next step" }, "live") : h("span.tag", { title: "Starts the run again" }, "resets")));
  }

  slider(name, about, set) {
    const [low, high] = about.slider, step = about.kind === "int" ? 1 : roundStep((high - low) / 200);
    const top = high >= about.high && !about.high_included ? high - step : high;
    const box = h("input.value", { "aria-label": name, title: about.allowed, inputmode: "decimal", onchange: () => set(box.value.trim().replace("−", "-")) });
    const bottom = low > 0 && low < step ? step : low;
    const range = h("input", {
      type: "range", min: bottom, max: top, step, "aria-label": `${name} slider`,
      oninput: () => (box.value = range.value), onchange: () => set(Number(range.value)),
    });
    return [box, range, (value, values) => {
      box.value = range.value = value;
      box.disabled = range.disabled = name === "n_agents" && values.network === null; // a given network sets it
    }];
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
    const given = menu.appendChild(h("option", { value: "", disabled: true })), note = h("p.hint.note");
    return [menu, [upload(this.page, "Upload a network", "network"), note], (value, _, branch) => {
      given.textContent = branch.note.split(/[:(]/)[0].trim() || "A given network";
      menu.value = value ?? this.page.catalogue.networks.find((each) => branch.note.startsWith(`${each}:`)) ?? "";
      given.hidden = menu.value !== "";
      note.textContent = branch.note;
    }];
  }

  /** Heterogeneity: a spread for any parameter that can differ between agents. */
  table(name, about, set) {
    const list = h("div"), names = Object.keys(this.declared).filter((each) => this.declared[each].personal && this.declared[each].low !== null);
    return [null, list, (spreads) => {
      const without = (gone) => Object.fromEntries(Object.entries(spreads).filter(([each]) => each !== gone));
      fill(list,
        Object.entries(spreads).map(([each, value]) => h("div.head", {}, h("code", {}, each),
          h("input.value", { value, "aria-label": `Spread of ${each}`, onchange: (event) => set({ ...spreads, [each]: event.target.value }) }),
          button("Remove", () => set(without(each))))),
        select(name, [["", "Add a parameter…"], ...names.map((each) => [each, each])], (each) => set({ ...spreads, [each]: 0.1 })));
    }];
  }

  update(force) {
    const { target, step, setup } = this.page, made = target.marks.filter((mark) => mark.step <= step);
    const key = `${setup.revision} ${made.length}`;
    if (key === this.key && !force) return; // or typing and dragging would be undone at every frame
    this.key = key;
    const values = target.values(step);
    for (const show of this.shows) show(values, target);
    this.presets.value = made.some((mark) => Object.keys(mark.values).length) ? "" : (target.preset ?? "");
  }
}
