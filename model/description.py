"""All that the command line, the sweeps and the page know about a model."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from itinerant.agents.declarations import Parameters
from itinerant.model.interventions import Intervention

OVERRIDE = "override"  # the term that stands for what a subclass adds to the free energy


@dataclass(frozen=True)
class Offer:
    """An intervention as the page offers it."""

    kind: str
    title: str
    meaning: str
    # Each setting's label and first value. None stands for the selected agent's node.
    fields: Mapping[str, tuple[str, float | bool | None]] = field(default_factory=dict)
    # For "add_agent": its name. It is tied to everyone, and `fields` are its own parameters.
    newcomer: str = ""


@dataclass(frozen=True)
class Look:
    """How the page shows a model. A model of your own replaces entries with `look = {...}`.

    Args:
        seed: Of the first run, picked because it shows the phenomenon.
        featured: The parameters up front.
        colour: The agents' attribute that colours them.
        legend: The name of each of its values or, if `graded`, of the scale's ends.
        links: What the lines between agents stand for.
        charts: Each chart's title, and its columns with a short name for each.
        graded: Whether the colour is a scale.
        scale: The ends of that scale; by default, as the run needs.
        camps: Whether the two halves of the scale are camps.
        arrows: Whether the lines have a direction.
        gauge: An attribute from 0 to 1, drawn around each agent, and its name.
        badges: Up to two true-or-false attributes, each with its name.
        offers: The interventions that get a button.
        states: The values that the legend names, unless they are 0, 1, 2, ...
        uncounted: The badge of agents whom the model's shares leave out.
        tallies: Entries of the summary to show beside the outcomes, each with its meaning.
    """

    seed: int
    featured: tuple[str, ...]
    colour: str
    legend: tuple[str, ...]
    links: str
    charts: Mapping[str, Mapping[str, str]]
    graded: bool = False
    scale: tuple[float, float] | None = None
    camps: bool = False
    arrows: bool = False
    gauge: tuple[str, str] | None = None
    badges: Mapping[str, str] = field(default_factory=dict)
    offers: tuple[Offer, ...] = ()
    states: tuple[Any, ...] = ()
    uncounted: str | None = None
    tallies: Mapping[str, str] = field(default_factory=dict)

    @property
    def rows_title(self) -> str:
        """Of the chart in which each agent has a row."""
        return f"{self.colour.replace('_', ' ').strip().capitalize()}, agent by agent"


@dataclass(frozen=True)
class Description:
    name: str  # as typed on the command line
    title: str
    sentence: str  # what one is looking at
    parameters: type[Parameters]
    steps: int  # the length of the paper's runs
    columns: Mapping[str, str]  # the model's columns, each with its meaning
    agent_columns: Mapping[str, str]
    outcomes: Mapping[str, str]  # the summary's entries that matter most, each with its meaning
    interventions: tuple[type[Intervention], ...]
    look: Look
    diagnosed_columns: tuple[str, ...] = ()  # what the paper's test is applied to, if anything
    presets: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # the paper's conditions


@dataclass(frozen=True)
class Belief:
    """Something that an agent holds, beside the truth if there is one."""

    name: str
    equation: str
    value: float
    spread: float | None = None  # its standard deviation
    truth: float | None = None


@dataclass(frozen=True)
class Choice:
    """One option, as the agent weighed it."""

    label: str
    terms: Mapping[str, float]  # signed, so that they add up to the free energy
    free_energy: float
    probability: float
    chosen: bool
    habit: float | None = None
    draw: int = 0  # which of the step's choices it belongs to, if the agent made several


@dataclass(frozen=True)
class Change:
    """Some state that a user's class declares, around one step. A named state is its name."""

    name: str
    before: float | str | None
    after: float | str | None  # None if the agent has left


@dataclass(frozen=True)
class Explanation:
    """Why an agent chose what it did in one step. `print` shows it as tables.

    Attributes:
        node: Whose choice it is.
        step: The step in which it is made.
        beliefs: What the agent holds, each with its `name`, `value` and, if there is one, `truth`.
        choices: Its options, each with its `label`, `terms`, `free_energy`, `probability` and `chosen`.
        equations: The number of the equation behind each term, "free energy" and "probability".
        rule: How the probabilities follow from the rest, with this agent's numbers.
        changes: Your own state's `name`, `before` and `after`. Only a `Timeline` has seen the step's end.
    """

    node: Hashable
    step: int
    beliefs: tuple[Belief, ...]
    choices: tuple[Choice, ...]
    equations: Mapping[str, str]
    rule: str = ""
    changes: tuple[Change, ...] = ()

    def __str__(self) -> str:
        """As tables, for `print`."""
        beliefs = [{"": each.name, "value": each.value, "truth": each.truth} for each in self.beliefs]
        choices = [
            {
                "": each.label + " (chosen)" * each.chosen,
                **each.terms,
                "G": each.free_energy,
                "habit": each.habit,
                "probability": each.probability,
            }
            for each in self.choices
        ]
        changes = [{"": each.name, "before": each.before, "after": each.after} for each in self.changes]
        tables = [
            pd.DataFrame(rows).set_index("").dropna(axis=1, how="all")
            for rows in (beliefs, choices, changes)
            if rows
        ]
        texts = [
            each.to_string(na_rep="", float_format="{:z.3f}".format, index_names=False) for each in tables
        ]
        return "\n\n".join([f"Agent {self.node}, in step {self.step}", *texts, self.rule]).strip()


def itemised(terms: Mapping[str, float], free_energy: float) -> dict[str, float]:
    """`terms`, and whatever an override has added to their sum."""
    rest = free_energy - sum(terms.values())
    return (
        {**terms, OVERRIDE: rest} if abs(rest) > 1e-9 * max(1.0, *map(abs, terms.values())) else dict(terms)
    )
