// Why an agent acted: the numbers that it used, each with its equation.

const cite = (equation) => equation && ` eq ${equation}`;
const named = (text) => h("span.name", {}, text);

function chance(probability) {
  const text = probability > 0 && probability < 0.0005 ? "< 0.1%" : probability > 0.9995 && probability < 1 ? "> 99.9%" : `${(100 * probability).toFixed(1)}%`;
  return h("span.chance", { style: `--share: ${100 * probability}%`, title: `${probability}` }, text);
}

function optionsTable({ equations, added }, choices) {
  const exact = (value) => h("span", { title: `${value}` }, number(value));
  const measures = [...new Set(choices.flatMap((choice) => Object.keys(choice.terms)))].map((term) =>
    ({ name: term === added.term ? named(`Added by ${added.by}`) : titled(term), equation: equations[term], cell: (choice) => exact(choice.terms[term] ?? 0) }));
  const fewOptions = measures.length > 2 && choices.length <= 3;
  if (choices[0].free_energy !== null) measures.push({ name: fewOptions ? "Sum, G" : "G", equation: equations["free energy"], total: true, cell: (choice) => exact(choice.free_energy) });
  if (choices[0].habit !== null) measures.push({ name: "Habit", equation: equations.habit, cell: (choice) => number(choice.habit, 1) });
  measures.push({ name: fewOptions || !measures.length ? "Probability" : "Prob.", equation: equations.probability, total: true, cell: (choice) => chance(choice.probability) });
  const title = (measure) => h("th", {}, measure.name, cite(measure.equation));
  const cell = (choice, measure, tag = "td") =>
    h(tag + (choice.chosen ? ".chosen" : "") + (measure?.total ? ".total" : ""), {}, measure ? measure.cell(choice) : named(choice.label));
  if (fewOptions) {
    return h("table.options", {}, h("tr", {}, h("th"), choices.map((choice) => cell(choice, null, "th"))),
      measures.map((measure) => h("tr", {}, title(measure), choices.map((choice) => cell(choice, measure)))));
  }
  return h("div.scroll", { tabindex: 0 }, h("table.options.tall", {}, h("tr", {}, h("th"), measures.map(title)),
    choices.toSorted((one, other) => (choices.length > 8) * (other.chosen - one.chosen)).map((choice) => h("tr", {}, cell(choice, null, "th"), measures.map((measure) => cell(choice, measure))))));
}

function beliefsTable({ beliefs }) {
  return h("table.beliefs", {}, row(["", "It holds", "Truth"], "th"), beliefs.map((belief) =>
    h("tr", {}, h("th", {}, belief.name, cite(belief.equation)),
      h("td", {}, number(belief.value), belief.spread !== null && h("small", {}, ` ±${number(belief.spread)}`)),
      h("td", {}, belief.truth === null ? "" : number(belief.truth)))));
}

function changesTable({ changes }) {
  const value = (each) => h("td", { title: each }, named(each === null ? "–" : brief(each)));
  return h("table.changes", {}, row(["", "Before", "After"], "th"), changes.map(({ name, before, after }) =>
    h(before === after ? "tr" : "tr.chosen", {}, h("th", {}, name), value(before), value(after))));
}

/** One choice of the step. A model of the user's may draw several. */
function choiceAccount(why, who, choices, draw, { length }) {
  const { added, rule, step } = why, chosen = h("b.name", {}, choices.find((choice) => choice.chosen)?.label ?? "none of its options");
  if (choices[0].free_energy === null) {
    return [h("h3", {}, length > 1 ? `Its draw ${draw + 1} of ${length}` : "Its draw"), h("p", {}, "The result was ", chosen, ", with these chances."), optionsTable(why, choices)];
  }
  return [h("p.lead", {}, `At step ${step}, `, who, " chose ", chosen, "."), optionsTable(why, choices),
    h("p.hint", {}, "The terms add up to the expected free energy, G. The lower it is, the likelier the option. ", rule),
    choices.some((choice) => added.term in choice.terms) &&
      h("p.hint", {}, "This agent is of the class ", named(added.by), ", whose own code adds a term to the model's. A negative one makes an option more attractive.")];
}

class WhyPanel {
  constructor(page) {
    Object.assign(this, { page, body: h("div.why"), branch: new BranchChoice(page), agent: new AgentChoice(page, "Agent", "Choose…") });
    this.element = h("div", {}, this.branch.element, this.agent.element, this.body);
  }

  update() {
    const { page } = this, branch = page.branches[this.branch.update()], key = [page.selected, page.focus, page.step].join();
    this.agent.update(branch);
    // The reply says what it is the answer to, and an answer to anything else is not shown.
    const why = page.why && [page.why.agent, page.why.branch, page.why.step].join() === key ? page.why : null;
    if (key === this.key && why === this.why) return;
    Object.assign(this, { key, why });
    page.reader.update(this.body, this.content(why, page.selected));
  }

  content(why, name) {
    const empty = (text) => h("p.empty", {}, text);
    if (name === null) return empty("Click an agent in the picture, or choose one above, to see what it knew, and why it did what it did.");
    if (!why) return empty("Asking…");
    if (!why.choices) return h("p.empty", {}, named(why.error ?? why.note));
    const who = named(`agent ${name}`), draws = [], weighs = why.choices.some((choice) => choice.free_energy !== null);
    for (const choice of why.choices) (draws[choice.draw] ??= []).push(choice);
    const accounts = draws.map((...each) => choiceAccount(why, who, ...each)), changes = why.changes.length > 0 && changesTable(why);
    const beliefs = why.beliefs.length > 0 && [h("h3", {}, "What it knew when it chose"), beliefsTable(why)];
    if (weighs) return [accounts, beliefs, changes && [h("h3", {}, "Its own state"), changes]];
    const isStill = changes && why.changes.every(({ before, after }) => before === after);
    return [h("p.lead", {}, `In step ${why.step}, `, who, isStill ? " stayed as it was." : changes ? " changed." : "."), changes, accounts, beliefs,
      h("h3", {}, "Before the step"), h("p", {}, named(why.neighbours))];
  }
}
