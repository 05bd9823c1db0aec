// The line to the server.

const FIRST_WAIT = 1500, LONGEST_WAIT = 6000; // milliseconds before a request is repeated

/**
 * Sends requests one at a time, in order, and repeats each until it is answered. `context()` says what the viewer
 * holds at the time of sending, and `onchange()` is called whenever a request leaves or the last is answered.
 */
class Line {
  constructor(model, context, receive, onchange) {
    Object.assign(this, { model, context, receive, onchange, queue: [], since: null, count: 0 });
    this.viewer = Math.random().toString(36).slice(2); // a notebook may show one widget twice
    this.listener = (message, buffers) => this.hear(message, buffers);
    model.on("msg:custom", this.listener);
  }

  /**
   * `details` may be a function, which is called when the request's turn comes, and can give null to withdraw it.
   * `after(reply)` is called before the next turn. With `latest`, this takes the place of a waiting request of its kind.
   */
  ask(command, details = {}, { file, latest, after } = {}) {
    return new Promise((resolve) => {
      const last = this.queue.length > 1 && this.queue.at(-1);
      if (latest && last?.command === command) this.queue.pop().resolve({});
      this.queue.push({ command, details, file, after, resolve });
      if (this.queue.length === 1) this.send();
    });
  }

  send() {
    const { command, details, file } = this.queue[0], given = typeof details === "function" ? details() : details;
    if (!given) return this.finish({});
    const request = { viewer: this.viewer, count: ++this.count, do: command, with: given, ...this.context() };
    const attempt = (wait) => {
      if (this.closed) return;
      this.timer = setTimeout(() => attempt(Math.min(2 * wait, LONGEST_WAIT)), wait);
      this.model.send(request, undefined, file ? [file] : []);
    };
    this.since = performance.now();
    this.onchange();
    attempt(file ? LONGEST_WAIT : FIRST_WAIT);
  }

  hear(message, buffers) {
    if (message.refresh) return this.ask("show");
    if (message.viewer !== this.viewer || message.count !== this.count || !this.since) return;
    const reply = decode(message.text, buffers);
    clearTimeout(this.timer);
    this.since = null;
    try {
      this.receive(reply);
      this.queue[0].after?.(reply);
    } finally {
      this.finish(reply);
    }
  }

  finish(reply) {
    this.queue.shift().resolve(reply);
    if (this.queue.length) this.send();
    else this.onchange();
  }

  close() {
    this.closed = true;
    clearTimeout(this.timer);
    this.model.off("msg:custom", this.listener);
  }
}
