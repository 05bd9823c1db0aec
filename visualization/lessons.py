"""The lessons in `lessons.toml`. Every number that they promise is declared once there, and tested."""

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


class Promise(Entry):
    """The mean of one entry of the summary over many seeds."""

    about: float
    within: float


class Run(Entry):
    """A setting, and what it gives. The lesson's text quotes a promise as `{run.outcome}`."""

    model: str | None = None  # if not the lesson's
    seed: int | None = None  # if not that of the page's first run
    steps: int | None = None  # if not the length of the paper's runs
    set: dict[str, Any] = {}
    interventions: tuple[dict[str, Any], ...] = ()
    promises: dict[str, Promise] = {}

    def scenario(self, model: str) -> Scenario:
        about = model_named(self.model or model).description
        seed = about.look.seed if self.seed is None else self.seed
        return Scenario(about.name, seed, self.steps or about.steps, self.set, self.interventions)


class Trial(Entry):
    title: str
    runs: tuple[str, ...]  # one, or two to be seen side by side
    text: str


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
        numbers = {
            name: SimpleNamespace(**{outcome: each.about for outcome, each in run.promises.items()})
            for name, run in self.runs.items()
        }

        def html(text: str) -> str:
            return str(_markdown.renderInline(" ".join(text.format(**numbers).split())))

        return {
            "group": model_named(self.model).description.title,
            "title": self.title,
            "introduction": html(self.introduction),
            "notice": list(map(html, self.notice)),
            "trials": [{"title": each.title, "text": html(each.text)} for each in self.trials],
            "questions": [{"ask": html(each.ask), "answer": html(each.answer)} for each in self.questions],
        }


@cache
def load() -> tuple[Lesson, ...]:
    text = Path(__file__).resolve().with_name("lessons.toml").read_text("utf-8")
    return tuple(map(Lesson.model_validate, tomllib.loads(text)["lessons"]))
