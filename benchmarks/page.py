"""The page against Mesa's stock SolaraViz, in Chromium: `python -m benchmarks.page`."""

import gc
import statistics
import time
import tracemalloc
from typing import Any

import psutil

from benchmarks.timing import show
from itinerant.model import MODELS
from itinerant.visualization.commands import Commands
from itinerant.visualization.session import Session
from itinerant.visualization.wire import encode
from tests.visualization.serving import SOLARA_RUN, Tab, chromium, serve

SIZES = (50, 500)
TABS = 20
CHARTS = len(MODELS["workshop"].description.look.charts)  # SolaraViz draws those that the page draws
STARTS = (600, 9_400)  # of the two samples; the charts are full from the first on
FAST = "7"  # the speed slider's place for 150 steps a second, so that every frame shows a new step

SKIP_TO = "(bar, step) => { bar.max = step; bar.value = step; bar.dispatchEvent(new Event('input')); }"

# Frames a second: how often the first match of a selector changes, from its first change on.
COUNT_FRAMES = """([selector, seconds]) => new Promise((resolve, reject) => {
  setTimeout(() => reject(new Error("The picture stopped changing.")), 60000);
  const find = () => document.querySelector(selector), read = () => find()?.src ?? find()?.textContent;
  let last = read(), start = null, frames = 0;
  requestAnimationFrame(function look(now) {
    const shown = read(), changed = shown !== last;
    last = shown;
    if (changed && start === null) start = now;
    else if (changed) frames++;
    if (changed && now - start > 1000 * seconds) return resolve((1000 * frames) / (now - start));
    requestAnimationFrame(look);
  });
})"""


def stock_rate(browser: Any, size: int, charts: int) -> float:
    variables = {"N_AGENTS": str(size), "N_CHARTS": str(charts), "SOLARA_TELEMETRY_MIXPANEL_ENABLE": "false"}
    with serve(*SOLARA_RUN, "tests/visualization/stock_app.py", "--production", **variables) as server:
        page = Tab(browser, f"{server.url}/workshop").page
        page.locator("img.widget-image").first.wait_for()
        page.get_by_role("button", name="▶").click()
        rate = page.evaluate(COUNT_FRAMES, ["img.widget-image", 6])
        page.close()
        return rate


def our_rates(browser: Any, url: str, size: int) -> list[float]:
    """Frames a second early on, and near step 10,000."""
    tab, rates = Tab(browser, url).settle().type("n_agents", size), []
    for start in STARTS * 3:  # by turns, and the best of each, since other work disturbs the browser
        tab.field("Rewind").evaluate(SKIP_TO, start)
        tab.settle().field("Speed").fill(FAST)
        rates.append(tab.press("Play").page.evaluate(COUNT_FRAMES, [".step-counter", 2]))
        tab.press("Pause")
    tab.page.close()
    return [max(rates[0::2]), max(rates[1::2])]


def classroom(browser: Any, server: Any) -> tuple[float, float]:
    """With every tab playing its own seed: the slowest tab's steps a second, and the server's MB a tab."""
    process = psutil.Process(server.pid)
    before = process.memory_info().rss
    tabs = [Tab(browser, server.url).settle().type("Seed", seed) for seed in range(TABS)]
    for tab in tabs:
        tab.page.get_by_role("button", name="Play").dispatch_event("click")
    first = [(tab.step, time.monotonic()) for tab in tabs]
    tabs[0].page.wait_for_timeout(8000)
    rates = [
        (tab.step - step) / (time.monotonic() - then) for tab, (step, then) in zip(tabs, first, strict=True)
    ]
    megabytes = (process.memory_info().rss - before) / TABS / 1e6
    assert [tab.field("Seed").input_value() for tab in tabs] == [str(seed) for seed in range(TABS)]
    assert not [problem for tab in tabs for problem in tab.problems]
    return min(rates), megabytes


class Server:
    """One tab's share of the server, driven without a browser."""

    def __init__(self, name: str, size: int) -> None:
        self.commands = Commands(Session(MODELS[name]))
        self.ask("set", values={"n_agents": size})

    def ask(self, command: str, **details: Any) -> int:
        """Returns the size of the reply in bytes."""
        session = self.commands.session
        held = {"revision": session.revision, "rows": [each.steps + 1 for each in session.branches]}
        request = {"do": command, "with": details, "model": session.shelf.own_class.description.name, **held}
        reply = self.commands.answer(request, [])
        assert "error" not in reply, reply["error"]
        text, buffers = encode(reply)
        return len(text) + sum(map(len, buffers))

    def frame_cost(self, step: int) -> tuple[float, float]:
        """The mean CPU milliseconds and bytes of the 256 frames that lead up to `step`."""
        self.ask("seek", step=step - 256)
        start = time.process_time()
        sizes = [self.ask("advance", steps=1) for _ in range(256)]
        return 1000 * (time.process_time() - start) / 256, statistics.mean(sizes)

    def comparison_cost(self, steps: int) -> float:
        """The least CPU seconds of eight comparisons. The first are one by one, or compile."""
        costs = []
        for _ in range(8):
            start = time.process_time()
            self.ask("compare", steps=steps, values={"hill_strength": 0})
            while self.commands.comparison.running:
                time.sleep(0.01)
            costs.append(time.process_time() - start)
        assert not self.commands.comparison.report()["error"]
        return min(costs)


def memory_at_the_limit(name: str, size: int) -> float:
    """The MB that a tab holds with a run and its fork both at the last step allowed, and then rewound."""
    tracemalloc.start()
    server = Server(name, size)
    server.ask("fork")
    server.ask("seek", step=server.commands.session.last_step)
    server.ask("seek", step=1000)
    gc.collect()
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    return held / 1e6


def main() -> None:
    for size in SIZES:
        server = Server("workshop", size)
        (early, early_bytes), (late, late_bytes) = server.frame_cost(300), server.frame_cost(10_000)
        what = f"{size} agents, step 10,000 against 300"
        show(f"{what}: server CPU a frame", f"{late:.2f} ms", late / early, 1.5, at_most=True)
        show(f"{what}: bytes a frame", f"{late_bytes:,.0f}", late_bytes / early_bytes, 1.1, at_most=True)
    small, large = (Server("workshop", size).comparison_cost(400) for size in (6, 60))
    show("Compare, 60 agents against 6: server CPU", f"{large:.2f} / {small:.2f} s", large / small, 10, True)
    for name, size in (("workshop", 6), ("workshop", 100), ("workshop", 500), ("culture", 50)):
        held = memory_at_the_limit(name, size)
        show("A tab, forked, at the last step allowed", f"{name}, {size} agents", held, 250, True, " MB")
    with chromium() as browser, serve(*SOLARA_RUN, "visualization/app.py", "--production") as served:
        for size in SIZES:
            early, late = our_rates(browser, served.url, size)
            same, least = stock_rate(browser, size, CHARTS), stock_rate(browser, size, 1)
            detail = f"{early:.0f} against {same:.1f}"
            show(f"{size} agents: frames a second against SolaraViz", detail, early / same, 10)
            print(f"  with 1 chart of {CHARTS}, SolaraViz draws {least:.1f}: {early / least:.1f}x")
            show(f"{size} agents: frames a second near step 10,000", f"{late:.0f}", late / early, 0.8)
        slowest, megabytes = classroom(browser, served)
        show(f"{TABS} tabs playing: steps a second", "slowest tab, drawn here too", slowest, 2, unit="")
        show(f"{TABS} tabs playing: server memory a tab", "", megabytes, 20, True, " MB")


if __name__ == "__main__":
    main()
