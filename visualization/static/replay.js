// A saved replay: the page's own stage and player, fed from frames that are inside the file.

class Replay extends Stage {
  constructor({ title, catalogue, setup, histories, pictures }) {
    super();
    Object.assign(this, { catalogue, setup, pictures, palette: paletteOf(catalogue.look), branches: setup.branches.map((each) => new Branch(each)) });
    this.player = new Player(this);
    this.root = document.body.appendChild(h("div.itinerant.whole", {},
      h("header", {}, h("span.brand", {}, "itinerant"), h("span.title", {}, `A replay of ${title}`)),
      h("div.middle.alone", {}, h("div.left", {}, h("p.sentence", {}, catalogue.sentence), this.stage)), this.player.element));
    addEventListener("keydown", (event) => this.player.press(event));
    histories.forEach((history, at) => this.branches[at].take(history));
    this.go("seek", { step: 0 });
    this.showBranches();
  }

  go(command, { step, steps }) {
    this.step = Math.min(step ?? this.step + steps, this.head);
    this.pictures[this.step].forEach((picture, at) => this.branches[at].show(picture));
    this.repaint();
    return {};
  }

  play() {
    if (this.step === this.head) this.go("seek", { step: 0 });
    this.player.play(this.head);
  }
}

async function replay(packed) {
  const bytes = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  const [text, lengths, joined] = await new Response(new Blob([bytes(packed)]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
  const all = bytes(joined);
  let end = 0;
  new Replay(decode(text, lengths.map((length) => all.subarray(end, (end += length)))));
}
