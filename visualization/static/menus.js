// Choosing a model, a branch or an agent.

class ModelMenu {
  constructor(page) {
    Object.assign(this, { page, element: h("nav", { "aria-label": "Models" }) });
  }

  show() {
    const { element } = this, { models, examples, name } = this.page.catalogue;
    if (!this.gallery) {
      this.gallery = select("Gallery of models", [["", "Gallery…"], ...Object.entries(examples)], (each) => this.choose(each));
      this.gallery.options[0].disabled = true;
      fill(element, Object.entries(models).map(([each, title]) => h("button", { value: each, onclick: () => this.choose(each) }, title)), this.gallery);
    }
    this.gallery.value = name in examples ? name : "";
    for (const each of element.children) each.ariaCurrent = each.value === name ? "page" : null;
    element.scrollLeft = element.querySelector("[aria-current]").offsetLeft - element.offsetLeft - 30;
  }

  async choose(name) {
    const { page } = this;
    page.player.pause();
    if (name !== (page.pending ? this.chosen : page.catalogue.name)) await page.change("model", { name: (this.chosen = name) });
    if (!page.pending) this.show(); // the choice may have been refused
  }
}

/** A switch between the original and the fork, shown only while there are both. All panels share its state. */
class BranchChoice {
  constructor(page) {
    const name = `branch${Math.random()}`;
    this.page = page;
    this.element = h("div.switch", {}, BRANCHES.map((title, index) =>
      h("label", {}, h("input", { type: "radio", name, onchange: () => page.focusOn(index) }), title)));
  }

  update() {
    const { branches, focus } = this.page;
    this.element.hidden = branches.length < 2;
    this.element.querySelectorAll("input")[focus].checked = true;
    return focus;
  }
}

/** A menu of the agents, which follows the one selected in the picture. */
class AgentChoice {
  constructor(page, label, nobody) {
    Object.assign(this, { page, label, nobody, element: h("label.field") });
  }

  update({ names }) {
    const { page } = this, value = names.includes(page.selected) ? page.selected : "";
    if (names !== this.names && !same(names, this.names)) {
      this.menu = select(this.label, [["", this.nobody], ...names.map((name) => [name, name])], (name) => page.select(name || null));
      fill(this.element, h("b", {}, this.label), this.menu);
    }
    this.names = names;
    if (this.menu.value !== value) this.menu.value = value;
  }
}
