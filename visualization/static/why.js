// Why an agent acted: the numbers that it used, each with its equation.

const cite = (equation) => equation && h("span.eq", {}, `eq ${equation}`);

function chance(probability) {
  const text = probability > 0 && probability < 0.0005 ? "< 0.1%" : `${(100 * probability).toFixed(1)}%`;
  return h("span.chance", { style: `--share: ${100 * probability}%`, title: `${probability}` }, text);
}

function optionsTable({ choices, equations }) {
  const exact = (value) => h("span", { title: `${value}` }, number(value));
  const measures = [...new Set(choices.flatMap((choice) => Object.keys(choice.terms)))].map((term) =>
    ({ name: titled(term), equation: equations[term], cell: (choice) => exact(choice.terms[term] ?? 0) }));
  const fewOptions = measures.length > 2 && choices.length <= 3;
  measures.push({ name: fewOptions ? "Sum, G" : "G", equation: equations["free energy"], total: true, cell: (choice) => exact(choice.free_energy) });
  if (choices[0].habit !== null) measures.push({ name: "Habit", equation: equations.habit, cell: (choice) => number(choice.habit, 1) });
  measures.push({ name: fewOptions ? "Probability" : "Prob.", equation: equations.probability, total: true, cell: (choice) => chance(choice.probability) });
  const title = (measure) => h("th", {}, measure.name, " ", cite(measure.equation));
  const cell = (choice, measure, tag = "td") =>
    h(tag + (choice.chosen ? ".chosen" : "") + (measure?.total ? ".total" : ""), {}, measure ? measure.cell(choice) : choice.label);
  if (fewOptions) {
    return h("table.options", {}, h("tr", {}, h("th"), choices.map((choice) => cell(choice, null, "th"))),
      measures.map((measure) => h("tr", {}, title(measure), choices.map((choice) => cell(choice, measure)))));
  }
  return h("div.scroll", {}, h("table.options.tall", {}, h("tr", {}, h("th"), measures.map(title)),
    choices.toSorted((one, other) => other.chosen - one.chosen).map((choice) => h("tr", {}, cell(choice, null, "th"), measures.map((measure) => cell(choice, measure))))));
}

function beliefsTable({ beliefs }) {
  return h("table.beliefs", {}, row(["", "It holds", "Truth"], "th"), beliefs.map((belief) =>
    h("tr", {}, h("th", {}, belief.name, " ", cite(belief.equation)),
      h("td", {}, number(belief.value), belief.spread !== null && h("small", {}, ` ±${number(belief.spread)}`)),
      h("td", {}, belief.truth === null ? "" : number(belief.truth)))));
}

class WhyPanel {
  constructor(page) {
    Object.assign(this, { page, chooser: h("div.field"), body: h("div.why"), branch: new BranchChoice(page, () => this.update(true)) });
    this.element = h("div", {}, this.branch.element, this.chooser, this.body);
  }

  update(force) {
    const { page } = this, branch = page.branches[this.branch.update()], { why } = branch.frame;
    if (this.names !== branch.names) {
      this.names = branch.names;
      this.menu = select("Agent", [["", "Choose…"], ...branch.names.map((name, at) => [at, name])], (at) => page.select(at === "" ? null : Number(at)));
      fill(this.chooser, h("b", {}, "Agent"), this.menu);
    }
    const key = `${page.setup.revision} ${page.selected} ${page.step} ${Boolean(why)}`;
    if (key === this.key && !force) return;
    this.key = key;
    if (this.menu.value !== `${page.selected ?? ""}`) this.menu.value = page.selected ?? "";
    if (page.selected === null) return fill(this.body, h("p.empty", {}, "Click an agent in the picture, to see what it believed and how it weighed its options."));
    if (!why) return fill(this.body, h("p.empty", {}, "It has not chosen anything yet. Take a step."));
    const chosen = why.choices.find((choice) => choice.chosen), scrolled = this.body.querySelector(".scroll")?.scrollTop;
    fill(this.body,
      h("p.lead", {}, `At step ${why.step}, agent ${branch.names[page.selected]} chose `, h("b", {}, chosen?.label ?? "none of its options"), "."),
      optionsTable(why),
      h("p.hint", {}, "The terms add up to the expected free energy, G. The lower it is, the likelier the option.", why.choices[0].habit !== null && " Habit counts too."),
      h("h3", {}, "What it knew when it chose"), beliefsTable(why));
    if (scrolled) this.body.querySelector(".scroll")?.scrollTo(0, scrolled);
  }
}

/** A switch between the original and the fork, shown only while there are both. */
class BranchChoice {
  constructor(page, onchange) {
    Object.assign(this, { page, index: 1 });
    this.element = h("div.switch", {}, BRANCHES.map((name, index) =>
      h("label", {}, h("input", { type: "radio", onchange: () => ((this.index = index), onchange()) }), name)));
  }

  update() {
    const forked = this.page.branches.length > 1;
    this.element.hidden = !forked;
    this.element.querySelectorAll("input").forEach((radio, index) => (radio.checked = index === this.index));
    return forked ? this.index : 0;
  }
}
