"""A Solara server that cannot reach the internet, and a Chromium that reports whatever goes wrong."""

import os
import shutil
import socket
import socketserver
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).resolve().parents[2]
CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
PATIENCE = 120  # seconds; a first run compiles, perhaps on a busy machine
# Solara asks PyPI for its own version before it loads an app, so only a flag can stop that.
SOLARA_RUN = (sys.executable, "-m", "solara", "run", "--no-check-version")
expect.set_options(timeout=PATIENCE * 1000)

FIND_AGENT = """(canvas, title) => {
  const box = canvas.getBoundingClientRect(), hits = [];
  for (let y = 0; y < box.height; y += 3) for (let x = 0; x < box.width; x += 3) {
    canvas.dispatchEvent(new MouseEvent("mousemove", { clientX: box.x + x, clientY: box.y + y }));
    if (canvas.title === title) hits.push({ x, y });
  }
  const mean = (axis) => hits.reduce((sum, hit) => sum + hit[axis], 0) / hits.length;
  return { x: mean("x"), y: mean("y") };
}"""
# Has each canvas keep a list of the text on it.
NOTE_TEXT = """{
  const pen = CanvasRenderingContext2D.prototype, { fillText, clearRect } = pen;
  pen.clearRect = function (...box) { this.canvas.written = []; clearRect.apply(this, box); };
  pen.fillText = function (text, x, y, most) {
    const natural = this.measureText(text).width, width = Math.min(natural, most ?? Infinity);
    const size = parseFloat(this.font.match(/[\\d.]+px/));
    const left = x - width * { left: 0, center: 0.5, right: 1 }[this.textAlign];
    const box = { left, right: left + width, top: y - size / 2, bottom: y + size / 2 };
    const { written, clientWidth: room } = this.canvas;
    written?.push({ text, size, ...box, squeeze: width / natural, room });
    fillText.call(this, text, x, y, most);
  };
}"""


@dataclass
class Server:
    url: str
    pid: int
    log: Path
    calls_out: list = field(default_factory=list)  # the first line of each request meant for the internet


@contextmanager
def serve(*command, cwd=ROOT, **variables):
    """Run `command` on a free port. A mock stands in for the CDN and, as a proxy, for every other host."""
    calls_out = []

    class Internet(socketserver.StreamRequestHandler):
        def handle(self):
            calls_out.append(self.rfile.readline().decode().strip())
            self.wfile.write(b"HTTP/1.0 404 Not Found\r\n\r\n")

    with socketserver.TCPServer(("127.0.0.1", 0), Internet) as mock, tempfile.TemporaryDirectory() as home:
        threading.Thread(target=mock.serve_forever, args=(0.05,), daemon=True).start()
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        outside = f"http://127.0.0.1:{mock.server_address[1]}"
        # Solara behaves differently when it sees that pytest is running.
        hidden = ("pytest_current_test", "no_proxy", "http_proxy", "https_proxy", "all_proxy")
        environment = {name: value for name, value in os.environ.items() if name.lower() not in hidden}
        environment |= {"http_proxy": outside, "https_proxy": outside, "SOLARA_ASSETS_CDN": f"{outside}/"}
        log = Path(home, "server.log")
        with log.open("w") as output:
            process = subprocess.Popen(
                [*command, "--host", "127.0.0.1", "--port", str(port), "--no-open"],
                cwd=cwd,
                env=environment | {"SOLARA_HOME": home} | variables,
                stdout=output,
                stderr=subprocess.STDOUT,
            )
        try:
            wait_for_port(port, process, log)
            yield Server(f"http://127.0.0.1:{port}", process.pid, log, calls_out)
        finally:
            process.kill()
            process.wait()
            mock.shutdown()


def wait_for_port(port, process, log):
    deadline = time.monotonic() + PATIENCE
    while process.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.1)
    raise RuntimeError(f"The server did not start:\n{log.read_text()}")


@contextmanager
def chromium():
    """A browser context the size of a small laptop, in which no host name resolves."""
    with sync_playwright() as playwright:
        offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=[offline])
        context = browser.new_context(viewport={"width": 1366, "height": 768})
        context.set_default_timeout(PATIENCE * 1000)
        yield context
        browser.close()


class Tab:
    """One tab of the page, worked as a user would."""

    def __init__(self, context, url, notes_text=False):
        self.page, self.problems = context.new_page(), []
        if notes_text:
            self.page.add_init_script(NOTE_TEXT)
        self.page.on("pageerror", lambda error: self.problems.append(error.stack or error.message))
        self.page.on("dialog", lambda dialog: (self.problems.append("a dialog opened"), dialog.dismiss()))
        self.page.on("console", lambda line: line.type == "error" and self.problems.append(line.text))
        self.page.on("request", self._note_request)
        self.page.goto(url, wait_until="commit")
        self.counter = self.page.locator(".step-counter")
        self.message = self.page.locator(".message")

    def _note_request(self, request):
        if request.url.startswith("http") and urlsplit(request.url).hostname != "127.0.0.1":
            self.problems.append(f"asked for {request.url}")

    def settle(self):
        """Wait until every request is answered and painted."""
        self.page.locator(".itinerant[aria-busy=false] .run:not([inert]) canvas.network").first.wait_for()
        return self

    @property
    def step(self):
        return int(self.counter.inner_text())

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def press(self, name):
        self.button(name).click()
        return self if name == "Play" else self.settle()

    def open(self, panel):
        self.page.get_by_role("tab", name=panel).click()
        return self.settle()

    def field(self, label):
        return self.page.get_by_label(label, exact=True)

    def type(self, label, value):
        self.field(label).fill(str(value))
        self.field(label).blur()
        return self.settle()

    def choose(self, label, option):
        self.field(label).select_option(label=option)
        return self.settle()

    def seek(self, step):
        self.field("Rewind").fill(str(step))
        return self.settle()

    def upload(self, label, name, content):
        self.field(label).set_input_files({"name": name, "mimeType": "text/plain", "buffer": content})
        self.page.wait_for_function("input => !input.value", arg=self.field(label).element_handle())
        return self.settle()

    def download(self, label):
        self.open("Save")
        with self.page.expect_download() as download:
            self.press(label)
        return Path(download.value.path()).read_bytes()

    def pictures(self, selector):
        """What each of these canvases shows."""
        return self.page.locator(selector).evaluate_all("all => all.map(canvas => canvas.toDataURL())")

    def table(self, selector):
        script = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent.trim()))"
        return self.page.locator(f"{selector} tr").evaluate_all(script)

    def wait_for_step(self, least):
        script = "least => Number(document.querySelector('.step-counter').textContent) >= least"
        self.page.wait_for_function(script, arg=least)

    def upload_network(self, name, content):
        return self.upload("Upload a network", name, content).press("Use this network")

    def click_agent(self, name, branch=0):
        """Click an agent in the picture. This does not wait for the reply."""
        canvas = self.page.locator("canvas.network").nth(branch)
        canvas.click(position=canvas.evaluate(FIND_AGENT, f"Ask {name} why"))
        return self

    def written(self, selector):
        """Each text on the canvases that match, as it was last drawn: its words, box and size of type."""
        return self.page.locator(selector).evaluate_all("all => all.flatMap(canvas => canvas.written)")


class Proxy:
    """A loopback relay between the browser and a server, which can delay, drop and cut what passes."""

    def __init__(self, server):
        self.server, self.delay, self.drops, self._sockets = server, 0.0, "", []
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self):
        """Close every connection. What was being dropped is lost, and new connections are sound."""
        sockets, self._sockets = self._sockets, []
        for each in sockets:
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
        self.drops = ""

    def close(self):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
        self.cut()

    def _accept(self):
        with suppress(OSError):
            while True:
                near = self._listener.accept()[0]
                with suppress(OSError):
                    far = socket.create_connection(("127.0.0.1", urlsplit(self.server.url).port))
                    self._sockets += [near, far]
                    for ends in ((near, far, "requests"), (far, near, "replies")):
                        threading.Thread(target=self._relay, args=ends, daemon=True).start()
                    continue
                near.close()

    def _relay(self, source, target, kind):
        with suppress(OSError), source:
            target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := source.recv(2**20):
                time.sleep(self.delay * (kind == "replies"))
                if self.drops != kind:
                    target.sendall(data)
        with suppress(OSError):
            target.shutdown(socket.SHUT_RDWR)
