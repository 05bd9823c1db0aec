"""The lessons in `lessons.toml`. Every figure that they give is declared once there, and tested."""

import tomllib
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import pydantic
from markdown_it import MarkdownIt

from itinerant.model import model_named
from itinerant.model.scenario import Scenario

_markdown = MarkdownIt("commonmark", {"html": False})


class Entry(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(extra="forbid", frozen=True)


class Figure(Entry):
    """One entry of the summary: in the run on show, and as a mean over many seeds, `within` so much."""

    shown: bool | int | float
    mean: float
    within: float

    def as_text(self) -> tuple[str, str]:
        """Both values, written as Analyse and Compare write them."""
        if isinstance(self.shown, bool):
            return "yes" if self.shown else "no", f"{self.mean:.0%}"
        digits = 0 if isinstance(self.shown, int) else 2
        return f"{self.shown:.{digits}f}".replace("-", "−"), f"{self.mean:.{digits}f}".replace("-", "−")


class Run(Entry):
    """A setting, and what it gives. Text quotes a figure as `{run.outcome.shown}` or `{run.outcome.mean}`."""

    model: str | None = None  # if not the lesson's
    seed: int | None = None  # if not that of the page's first run
    steps: int | None = None  # if not the length of the paper's runs
    set: dict[str, Any] = {}
    interventions: tuple[dict[str, Any], ...] = ()
    figures: dict[str, Figure] = {}

    def scenario(self, model: str) -> Scenario:
        about = model_named(self.model or model).description
        seed = about.look.seed if self.seed is None else self.seed
        return Scenario(about.name, seed, self.steps or about.steps, self.set, self.interventions)


class Trial(Entry):
    title: str
    runs: tuple[str, ...]  # one, or two to be seen side by side
    ask: str
    answer: str  # hidden until it is asked for, with the figures that all its runs declare
    chart: str = ""  # the title of the chart to bring into view


class Question(Entry):
    ask: str
    answer: str


class Lesson(Entry):
    model: str
    title: str
    introduction: str
    runs: dict[str, Run]
    notice: tuple[str, ...]
    trials: tuple[Trial, ...]
    questions: tuple[Question, ...]

    def scenarios(self, trial: int) -> list[Scenario]:
        return [self.runs[name].scenario(self.model) for name in self.trials[trial].runs]

    def shown(self) -> dict[str, Any]:
        """The lesson with its text as HTML."""
        html = self._html
        return {
            "group": model_named(self.model).description.title,
            "title": self.title,
            "introduction": html(self.introduction),
            "notice": list(map(html, self.notice)),
            "trials": list(map(self._shown_trial, self.trials)),
            "questions": [{"ask": html(each.ask), "answer": html(each.answer)} for each in self.questions],
        }

    def _shown_trial(self, trial: Trial) -> dict[str, Any]:
        runs = [self.runs[name] for name in trial.runs]
        scenario = runs[0].scenario(self.model)
        about, figures = model_named(scenario.model).description, []
        for name in (name for name in runs[0].figures if name in runs[-1].figures):
            shown, means = zip(*(run.figures[name].as_text() for run in runs), strict=True)
            figures.append(
                {"meaning": {**about.outcomes, **about.look.tallies}[name], "shown": shown, "means": means}
            )
        text = {"ask": self._html(trial.ask), "answer": self._html(trial.answer)}
        return text | {
            "title": trial.title,
            "chart": trial.chart,
            "steps": scenario.steps,
            "figures": figures,
        }

    def _html(self, text: str) -> str:
        numbers = {name: SimpleNamespace(**run.figures) for name, run in self.runs.items()}
        return str(_markdown.renderInline(" ".join(text.format(**numbers).split())))


def _read(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).resolve().with_name(name).read_text("utf-8"))


@cache
def load() -> tuple[Lesson, ...]:
    return tuple(map(Lesson.model_validate, _read("lessons.toml")["lessons"]))


@cache
def shown() -> list[dict[str, Any]]:
    return [lesson.shown() for lesson in load()]


@cache
def terms() -> dict[str, str]:
    """The terms of art in `terms.toml`, each with its meaning."""
    return _read("terms.toml")
