// Reading without the paper: a click on a term of art or on an equation's number explains it.

const CITED = /\beqs? \d+(?:(?:-|, | and )\d+)*/;

/** Text in which `backticks` mark code. */
const coded = (text) => text.split("`").map((part, at) => (at % 2 ? h("code", {}, part) : part));

function symbol(text) {
  const [, base, below, above] = text.match(/^([^_^]*)(?:_([^^]*))?(?:\^(.*))?$/);
  return h("span.symbol", {}, base, below && h("sub", {}, below), above && h("sup", {}, above));
}

/** Makes `element` hold what `model` holds, and leaves in place what it can, so that focus and clicks survive. */
function morph(element, model) {
  const children = [...model.childNodes];
  while (element.childNodes.length > children.length) element.lastChild.remove();
  children.forEach((child, at) => {
    const old = element.childNodes[at];
    if (!old) return element.append(child);
    if (old.nodeName !== child.nodeName || child.nodeName === "CANVAS") return old.replaceWith(child);
    if (!child.attributes) return old.data === child.data || (old.data = child.data);
    for (const name of old.getAttributeNames()) if (!child.hasAttribute(name)) old.removeAttribute(name);
    for (const { name, value } of child.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
    morph(old, child);
  });
}

/** A dialog over the page, with a title and a way out. */
class Sheet {
  constructor() {
    const element = (this.element = h("dialog", {
      onclick: (event) => event.target === element && element.close(), onclose: () => element.open || fill(element),
    }));
  }

  show(title, ...children) {
    this.element.setAttribute("aria-label", title);
    fill(this.element, h("div.sheet", {}, h("div.head", {}, h("h2", {}, title), button("Close", () => this.element.close())), children));
    if (!this.element.open) this.element.showModal();
  }
}

class Reader {
  constructor(page) {
    Object.assign(this, { page, sheet: new Sheet() });
  }

  /** Turns each citation in `element`, and the first use of each term, into a button. People's names are left alone. */
  explained(element) {
    const { terms } = this.page.catalogue, seen = new Set(), walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT), texts = [];
    this.pattern ??= new RegExp(`(${CITED.source}|\\b(?:${Object.keys(terms).sort((one, other) => other.length - one.length).join("|")})s?\\b)`, "i");
    while (walker.nextNode()) texts.push(walker.currentNode);
    for (const text of texts.filter((each) => this.pattern.test(each.data) && !each.parentElement.closest("button, summary, label, select, code, h2, .name"))) {
      text.replaceWith(...text.data.split(this.pattern).map((part, at) => {
        if (at % 2 === 0) return part;
        const word = part.toLowerCase(), term = word in terms ? word : word.slice(0, -1);
        if (CITED.test(word)) return h("button.eq", { type: "button", "data-equation": word.replace(/^eqs? /, "") }, part);
        return seen.has(term) ? part : (seen.add(term), h("button.term", { type: "button", "data-term": term }, part));
      }));
    }
    return element;
  }

  /** Shows `children` in `element`, explained. */
  update(element, ...children) {
    morph(element, this.explained(h("div", {}, children)));
  }

  click({ target }) {
    const { term, equation } = target.dataset;
    if (term) this.sheet.show(titled(term), h("p", {}, this.page.catalogue.terms[term]));
    if (equation) this.showEquation(equation, target.closest("[data-lesson]")?.dataset.lesson);
  }

  async showEquation(citation, lesson) {
    const body = h("div", {}, h("p.empty", {}, "Looking it up…"));
    this.sheet.show(`${/\D/.test(citation) ? "Equations" : "Equation"} ${citation}`, body);
    const { result, error } = await this.page.line.ask("equation", { citation, lesson: Number(lesson) || null });
    fill(body, result?.length ? result.map(equationCard) : h("p.empty", {}, error ?? "No function's docstring states it."));
    if (result?.some(({ formulas }) => formulas.some(({ text }) => /←|σ\(/.test(text)))) {
      body.append(h("p.hint", {}, "← means “becomes”. σ(x) = 1 / (1 + exp(−x)) squeezes any number to between 0 and 1."));
    }
  }
}

function equationCard({ sentence, formulas, symbols, parameters, sources }) {
  return h("section.equation", {}, h("p.lead", {}, coded(sentence)),
    h("div.formulas", { tabindex: 0 }, formulas.map(({ text, picture }) => (picture ? h("img", { src: picture, alt: text }) : h("pre", {}, text)))),
    symbols && h("p", {}, symbols.split(/(\p{L}_\w+)(?![^`]*`\.?$)/u).map((part, at) => (at % 2 ? symbol(part) : coded(part)))),
    h("ul.symbols", {}, parameters.map((each) => h("li", {}, symbol(each.symbol), " is ", h("code", {}, each.name), `: ${each.meaning}`))),
    sources.map(({ place, text }, at) => [
      h("p.hint", {}, at < sources.length - 1 && "Overridden by ", h("code", {}, place)), h("pre.script", { tabindex: 0 }, text)]));
}
