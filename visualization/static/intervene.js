// Interventions: a model's own, ties made and cut, and people who come and go.

const TIED_TO = [["everyone", "Everyone"], ["chosen", "The person chosen above"], ["nobody", "Nobody"]];

/** The second click of two would undo the first, or bring in a twin. */
const once = (action) => (event) => event.detail < 2 && action();

class PeopleOffers {
  constructor(page) {
    Object.assign(this, { page, who: new AgentChoice(page, "Person", "Choose…"), other: select("Other person", [], () => this.update()) });
    this.tie = button("Tie them", once(() => this.act(this.isTied ? "remove_tie" : "add_tie", { nodes: [page.selected, this.other.value] })), ".main");
    this.leave = button("Send home", once(() => this.act("remove_agent", { node: page.selected })));
    this.name = h("input.text", { "aria-label": "Newcomer's name", placeholder: "or else the next number" });
    this.ties = select("Tied to", TIED_TO, () => this.update());
    this.admit = button("Bring in a newcomer", once(() => this.bringIn()), ".main");
    this.element = [
      h("div.offer", {}, h("b.name", {}, "People and their ties"), h("p.hint", {}, "Click someone in the picture, or choose them here."),
        h("div.field", {}, this.who.element, this.leave), h("div.field", {}, h("label.field", {}, h("b", {}, "and"), this.other), this.tie)),
      h("div.offer", {}, h("b.name", {}, "A newcomer"), h("p.hint", {}, "It starts afresh, with the same parameters as the others."),
        h("label.field", {}, "Name", this.name), h("label.field", {}, "Tied to", this.ties), this.admit)];
  }

  act(kind, agents) {
    return this.page.change("intervene", { kind, details: {}, agents });
  }

  async bringIn() {
    const name = this.name.value, ties = { everyone: null, chosen: [this.page.selected], nobody: [] }[this.ties.value];
    const { error } = await this.page.change("admit", { name, ties, values: {} });
    if (!error && this.name.value === name) this.name.value = "";
  }

  update() {
    const { page, other } = this, { names } = page.target, isChosen = names.includes(page.selected);
    this.who.update(page.target);
    const partners = page.partners?.agent === page.selected ? new Set(page.partners.names) : null;
    const options = isChosen && partners ? names.filter((name) => name !== page.selected).map((name) => [name, partners.has(name) ? `${name} (tied)` : name]) : [];
    if (!same(options, this.options)) {
      this.wanted = other.value || this.wanted;
      fill(other, (this.options = options).map(([value, text]) => h("option", { value, selected: value === this.wanted }, text)));
    }
    this.isTied = Boolean(partners?.has(other.value));
    const text = this.isTied ? "Cut the tie" : "Tie them";
    if (this.tie.textContent !== text) this.tie.textContent = text;
    this.tie.disabled = other.disabled = !options.length;
    this.leave.disabled = !isChosen;
    this.admit.disabled = this.ties.value === "chosen" && !isChosen;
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
