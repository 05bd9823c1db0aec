// The lessons.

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
