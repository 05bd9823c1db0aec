"""The spread of a new idea as a Mesa model. Its equations are in `agents/culture/` and `world.py`."""

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from itinerant.agents.culture.parameters import CultureParameters
from itinerant.analysis.camps import assortativity, is_split
from itinerant.model.culture.conversation import AGENT_COLUMNS, ConversationModel
from itinerant.model.culture.interventions import AddRogue, ReleaseRogues
from itinerant.model.culture.world import ROGUE, STRONG_BIAS
from itinerant.model.description import Description, Look, Offer
from itinerant.model.engine.noise import uniforms
from itinerant.model.interventions import SetParameters
from itinerant.model.network_interventions import NETWORK_CHANGES
from itinerant.model.portrait import title_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure


BELIEF_DAYS, VISIT_DAYS = 10, 20  # the last days over which the summary pools


class CultureModel(ConversationModel):
    """A population that holds one idea, into which a rogue brings another. One step is one day."""

    description = Description(
        name="culture",
        title="Cumulative culture",
        sentence="A stubborn rogue brings a new idea, and each day everyone chooses whom to talk to.",
        parameters=CultureParameters,
        steps=100,
        columns={
            "novel_share": "Share holding the new idea",
            "mean_belief": "Mean belief in the new idea",
            "stranger_share": "Share visiting a stranger",
            "home_share": "Share staying home",
        },
        agent_columns=AGENT_COLUMNS,
        outcomes={
            "final_novel_share": "Share holding the new idea, over the last 10 days",
            "split": "Split into two camps",
            "assortativity": "Assortativity of visits (0 is random mixing, 1 is isolation)",
        },
        interventions=(SetParameters, AddRogue, ReleaseRogues, *NETWORK_CHANGES),
        look=Look(
            seed=5,
            featured=("strong_bias_share", "n_rogues", "risk_weight", "n_agents", "network"),
            colour="belief",
            legend=("Old idea", "New idea"),
            graded=True,
            scale=(0.0, 1.0),
            camps=True,
            links="Today's visit",
            arrows=True,
            badges={"is_rogue": "Rogue", "has_strong_bias": "Strong bias"},
            uncounted="is_rogue",
            tallies={
                "conversions_by_rogue": "Conversions on meeting a rogue",
                "conversions_by_others": "Conversions elsewhere",
                "lapses": "Lapses back to the old idea",
            },
            charts={
                "The new idea": {"novel_share": "share holding it", "mean_belief": "mean belief"},
                "Share visiting": {"stranger_share": "a stranger", "home_share": "nobody"},
            },
            offers=(
                Offer(
                    "add_rogue",
                    "Add a rogue",
                    "One more agent takes up the new idea, and never wavers.",
                    {"node": ("Who", None)},
                ),
                Offer("release_rogues", "Release the rogues", "They keep their belief, but can be swayed."),
            ),
        ),
        presets={
            "Half with strong bias (Figure 9A)": {},
            "Novelty seekers (Figure 9B)": {"strong_bias_share": 0.15},
            "Strong confirmation bias (Figure 9C)": {"strong_bias_share": 0.85},
            "No rogue": {"n_rogues": 0},
            "Eq 9 as printed": {"expression_sign": "printed"},
        },
    )

    def build(self) -> None:
        super().build()
        p, size = self.parameters, self.network.size
        order = uniforms(self.seed, ROGUE, np.arange(size)).argsort()
        self.column("is_rogue")[order[: p.n_rogues]] = True
        # By rank, so that with one seed a larger share only adds to those who have strong bias.
        ordinary = order[p.n_rogues :]
        ranked = ordinary[uniforms(self.seed, STRONG_BIAS, ordinary).argsort()]
        self.column("has_strong_bias")[ranked[: math.floor(len(ranked) * p.strong_bias_share + 0.5)]] = True

    def rewired(self, places: np.ndarray) -> None:
        super().rewired(places)
        new = slice(np.count_nonzero(places >= 0), None)
        draws = uniforms(self.seed, STRONG_BIAS, self.memory.lucks()[new])
        self.column("has_strong_bias")[new] = draws < self.parameters.strong_bias_share

    def summary(self, diagnose: bool = True) -> dict[str, Any]:
        def last(name: str, days: int) -> np.ndarray:
            values = self.history.world(name)
            return (values[1:] if len(values) > 1 else values)[-days:]

        def mean(name: str, days: int = BELIEF_DAYS) -> float:
            values = last(name, days)
            return float(values.sum()) / len(values)

        low, high = mean("low_share"), mean("high_share")
        visits = ("visits", "visits_within_camp", "novel_visitors", "novel_hosts")
        changes = ("conversions_by_rogue", "conversions_by_others", "lapses")
        return {
            "n_agents": self.network.size,
            "n_ties": self.network.n_ties,
            "final_novel_share": mean("novel_share"),
            "final_mean_belief": mean("mean_belief"),
            "final_middle_share": max(1.0 - low - high, 0.0),
            "split": is_split(low, high),
            "assortativity": assortativity(*(int(last(name, VISIT_DAYS).sum()) for name in visits)),
            "final_stranger_share": mean("stranger_share", VISIT_DAYS),
            "final_home_share": mean("home_share", VISIT_DAYS),
            **{name: int(self.history.world(name).sum()) for name in changes},
        }

    @classmethod
    def measures(cls) -> Sequence[Callable[[Any], dict[str, Any]]]:
        from itinerant.model.culture import outcomes

        return (outcomes.late_drift,)

    def figure(self) -> "Figure":
        from itinerant.analysis.figures.beliefs import culture_figure, series_figure

        title = title_of(self)
        if not self.record_agents:
            table = self.datacollector.get_model_vars_dataframe()
            return series_figure(table, self.description.columns, title, self.marks())
        beliefs, rogues, hosts = (self.history.agents(name) for name in ("belief", "is_rogue", "host"))
        return culture_figure(beliefs, rogues, hosts, title, self.marks(), self.history.nodes)
