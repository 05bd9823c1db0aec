// What the page says over the picture: what a change did, a refusal, that it is working, or a slip in the user's code.

const COMPILING = "Working… The first use of a model compiles its equations, so it takes a while.";
const REPLACING = { model: "Another model is on show.", try: "The lesson's run has replaced yours.", follow: "The link's run has replaced yours." };

class Notices {
  constructor(page) {
    this.page = page;
    this.message = h("div.message", { role: "alert", hidden: true });
    this.working = h("div.working", { role: "status" }, COMPILING);
    this.slip = h("div.slip", { role: "alert", hidden: true });
    this.elements = [this.message, this.working, this.slip];
  }

  get text() {
    return this.message.hidden ? "" : this.message.firstChild.textContent;
  }

  say(text, isRefusal = false) {
    clearTimeout(this.fading);
    this.isRefusal = isRefusal;
    this.message.hidden = !text;
    this.message.classList.toggle("refused", isRefusal);
    fill(this.message, text && [h("span", {}, coded(text)), h("button.link", { "aria-label": "Dismiss", onclick: () => this.say("") }, "✕")]);
    if (!isRefusal) this.fading = setTimeout(() => (this.message.hidden = true), 2500 + 40 * text.length);
  }

  /** What a change did to the run, which was in the state `before`. */
  account(command, before, result) {
    const { page } = this;
    if (typeof result === "string") return result;
    if (!before || same(before, page.state)) return "";
    const head = before.heads.at(-1), undo = " Undo brings back the old one.";
    if (command in REPLACING) return head ? REPLACING[command] + undo : "";
    if (command === "fork") return "Forked. Change one thing, which goes to the fork, and press Play.";
    if (command === "keep") return "The other run was closed.";
    if (command === "remove") return "The run was replayed without that intervention.";
    if (before.heads.length < page.branches.length) return "That changed the past, so the run has forked. Press Play.";
    if (page.target.rows > head) return ["intervene", "admit"].includes(command) && !page.player.playing ? "Done. Its effect shows from the next step." : "";
    if (page.step) return `The fork's steps after ${page.step} will be taken anew.${undo}`;
    return (page.branches.length > 1 ? "The fork starts again from step 0." : "A new run starts from step 0.") + undo;
  }

  showWaiting() {
    const { setup, line: { since, queue } } = this.page, text = !setup || queue[0]?.command in REPLACING ? COMPILING : "Working…";
    this.working.hidden = !since || performance.now() - since < 600;
    if (this.working.textContent !== text) this.working.textContent = text;
  }

  showSlip(error) {
    const { stored } = this.page.history;
    this.say("");
    fill(this.slip, h("h2", {}, "The model has stopped"), h("pre", {}, error),
      h("p", {}, `Mend this and save the file${stored ? `, and your run will come back at step ${stored.step}` : ""}.`),
      stored && button("Start afresh", () => this.page.change("show"))).hidden = false;
  }
}
