"""Simple ways to predict each next action, which a model has to beat before its hidden states mean much."""

import math
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from threadpoolctl import threadpool_limits

from itinerant.batch.fitting.cases import Case

MODEL = "The model"
RANDOM, RATES, REPEAT = "Any action at random", "Each action at its overall rate", "Repeat your last action"
OTHERS, BOTH = "Regression on the others' last actions", "Regression on own and others' recent actions"
FOLDS, STRETCHES = 5, 20
MEMORY = 0.8  # of a running mean, from step to step
MOST_TO_LEARN_FROM = 100_000  # decisions, for a regression


@dataclass(frozen=True)
class Decisions:
    """One row for each."""

    action: np.ndarray
    last: np.ndarray  # the person's own last action; one more than the greatest stands for none
    others: np.ndarray  # the share of the others who last took each action
    both: np.ndarray  # those two, and their running means
    step: np.ndarray  # counted on through all recordings

    def __getitem__(self, rows: Any) -> "Decisions":
        return Decisions(*(each[rows] for each in vars(self).values()))


def decisions_in(cases: Sequence[Case], choices: int) -> Decisions:
    parts, start = [], 0
    for case in cases:
        last = np.vstack([np.full_like(case.actions[:1], -1), case.actions[:-1]])
        own = (last[..., None] == np.arange(choices)).astype(float)
        others = own.sum(axis=1, keepdims=True) - own
        others /= np.maximum(others.sum(axis=2, keepdims=True), 1)
        now = np.concatenate([own, others], axis=2)
        both = np.concatenate([now, lfilter([1 - MEMORY], [1, -MEMORY], now, axis=0)], axis=2)
        columns = case.actions, last % (choices + 1), others, both, start + np.indices(last.shape)[0]
        parts.append([each[case.scored] for each in columns])
        start += len(last)
    return Decisions(*map(np.concatenate, zip(*parts, strict=True)))


def _chances(known: Decisions, new: Decisions, choices: int) -> dict[str, np.ndarray]:
    """What each baseline, having learnt from `known`, gives each of the `new` decisions."""
    counts = np.zeros((choices + 1, choices))
    np.add.at(counts, (known.last, known.action), 1)
    rates = (counts.sum(axis=0) + 0.5) / (counts.sum() + choices / 2)
    chain = (counts + rates) / (counts.sum(axis=1, keepdims=True) + 1)
    found = {
        RANDOM: np.full(len(new.action), 1 / choices),
        RATES: rates[new.action],
        REPEAT: chain[new.last, new.action],
    }
    few = known[:: len(known.action) // MOST_TO_LEARN_FROM + 1]
    for name, kind in ((OTHERS, "others"), (BOTH, "both")):
        table = _regression(getattr(few, kind), few.action, getattr(new, kind), choices)
        found[name] = table[np.arange(len(table)), new.action]
    return found


def _regression(known: np.ndarray, actions: np.ndarray, new: np.ndarray, choices: int) -> np.ndarray:
    """Multinomial logistic. Half an example of each action keeps one that was never seen possible."""
    from sklearn.linear_model import LogisticRegression

    usual = np.tile(known.sum(axis=0) / max(len(known), 1), (choices, 1))
    weights = np.r_[np.ones(len(known)), np.full(choices, 0.5)]
    with warnings.catch_warnings(action="ignore"):  # about few examples
        learnt = LogisticRegression(max_iter=300).fit(np.r_[known, usual], np.r_[actions, :choices], weights)
    return learnt.predict_proba(new)


def baselines_by_step(cases: Sequence[Case], training: Sequence[Case] = ()) -> pd.DataFrame:
    """Each baseline's log-likelihood at each step. None is scored on a decision that it has learnt from.

    They learn from `training` or, without that, every fifth step is predicted from the other four.
    """
    choices = max(case.choices.most for case in (*cases, *training))
    new = decisions_in(cases, choices)
    with threadpool_limits(1):
        if training:
            parts = [_chances(decisions_in(training, choices), new, choices)]
        else:
            new = new[np.argsort(new.step % FOLDS, kind="stable")]
            folds = new.step % FOLDS
            parts = [_chances(new[folds != fold], new[folds == fold], choices) for fold in np.unique(folds)]
    steps = sum(len(case.actions) for case in cases)
    logs = {name: np.log(np.concatenate([part[name] for part in parts])) for name in parts[0]}
    return pd.DataFrame({name: np.bincount(new.step, each, steps) for name, each in logs.items()})


@dataclass(frozen=True)
class Comparison:
    """The model beside the baselines, on the same decisions."""

    by_step: pd.DataFrame  # log-likelihoods; the first column is the model's
    decisions: int

    @classmethod
    def of(cls, model: np.ndarray, cases: Sequence[Case], training: Sequence[Case] = ()) -> "Comparison":
        table = baselines_by_step(cases, training)
        table.insert(0, MODEL, model)
        return cls(table, sum(int(case.scored.sum()) for case in cases))

    @property
    def baselines(self) -> dict[str, float]:
        return {str(name): float(total) for name, total in self.by_step.sum().drop(MODEL).items()}

    @property
    def table(self) -> pd.DataFrame:
        """Best first. The model's lead has its standard error, from the spread between stretches of time."""
        steps = len(self.by_step)
        stretches = self.by_step.groupby(np.arange(steps) * min(STRETCHES, steps) // steps).sum()
        leads = stretches.rsub(stretches[MODEL], axis=0) / self.decisions
        columns = {
            "log_likelihood": stretches.sum(),
            "per_decision": stretches.sum() / self.decisions,
            "model_lead": leads.sum(),
            "lead_error": leads.std() * math.sqrt(len(leads)),
        }
        return pd.DataFrame(columns).sort_values("log_likelihood", ascending=False, kind="stable")

    @property
    def verdict(self) -> str:
        rivals = self.table.drop(MODEL)
        best, lead, error = rivals.index[0], rivals.model_lead.iloc[0], rivals.lead_error.iloc[0]
        margin = f"{abs(lead):.3f} nats a decision"
        is_clear = abs(lead) > 2 * error
        if lead > 0:
            doubt = "" if is_clear else ", which could be chance"
            return f'The model beats every baseline. It leads the best, "{best}", by {margin}{doubt}.'
        winners = [f'"{name}"' for name in rivals.index[rivals.model_lead <= 0]]
        named = "every baseline" if len(winners) == len(rivals) else " and to ".join(winners)
        meaning = (
            ". Do not take its hidden states or parameters for the group's."
            if is_clear
            else ", which could be chance."
        )
        return f"The model loses to {named}. It trails the best by {margin}{meaning}"

    def lines(self) -> list[str]:
        rows = self.table.per_decision
        return [f"  {name:<{len(BOTH)}}  {value:8.3f}" for name, value in rows.items()]
