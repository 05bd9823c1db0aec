// Undo and Redo, and the copy of the run that the browser keeps. A state is the server's keepsake with its steps.

const MOST_UNDOS = 100, DOUBLE_CLICK = 700;

class History {
  /** With a `name`, the tab's storage holds all this, and so it outlasts a reload or a new server. */
  constructor(name) {
    const kept = (part) => (name && JSON.parse(tabStorage()?.getItem(`${name} ${part}`) ?? null)) || {};
    const { past = [], future = [], keepsake, defaults } = kept("runs"), { heads, step, ...view } = kept("view");
    Object.assign(this, { name, past, future, defaults, view, stored: keepsake && heads && { ...keepsake, heads, step } });
  }

  /**
   * Notes a change from one state to another. Changes of one `kind` in a row count as one if the run between them
   * was only passed through, so that Undo after a second Reset brings back the run and not an empty one.
   */
  note(before, after, kind) {
    if (!before || same(before, after)) return;
    const now = performance.now(), isEmpty = (state) => state.heads.at(-1) === 0, last = this.past.at(-1);
    const passed = kind && kind === this.kind && last && (now - this.then < DOUBLE_CLICK || (isEmpty(before) && !isEmpty(last)));
    if (!passed) this.past = [...this.past, before].slice(-MOST_UNDOS);
    Object.assign(this, { future: [], kind, then: now });
  }

  /** After `from`'s last state has been brought back in place of `left`. */
  moved(from, to, left) {
    this[from].pop();
    if (left) this[to].push(left);
    this.kind = null;
  }

  storeRuns(keepsake, defaults) {
    // Large networks can fill the storage. The oldest states are then left out, and never the present one.
    for (let most = MOST_UNDOS; most >= 0.5; most /= 2) {
      const some = (states) => states.slice(Math.max(0, states.length - Math.floor(most)));
      if (this.store("runs", { keepsake, defaults, past: some(this.past), future: some(this.future) })) return;
    }
  }

  store(part, value) {
    try {
      if (this.name) tabStorage()?.setItem(`${this.name} ${part}`, JSON.stringify(value));
      return true;
    } catch {
      return false;
    }
  }
}

function tabStorage() {
  try {
    return sessionStorage;
  } catch {
    return null; // the browser is set to keep nothing
  }
}
