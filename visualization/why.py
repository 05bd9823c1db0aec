"""Why an agent acted at the step on show."""

from typing import Any

import numpy as np

from itinerant.model import Model
from itinerant.model.description import OVERRIDE
from itinerant.model.portrait import present_shades
from itinerant.visualization.frames import partners
from itinerant.visualization.session import Session, node_named


def why(session: Session, agent: str, branch: int) -> dict[str, Any]:
    """It repeats the question, so that it passes for the answer to no other."""
    found: dict[str, Any] = {"agent": agent, "branch": branch, "step": session.step}
    timeline = session.branches[min(branch, len(session.branches) - 1)]
    if session.step == 0:
        return found | {"note": "It has not done anything yet. Take a step."}
    if session.step > timeline.steps:
        return found | {"note": f"This run ended at step {timeline.steps:,}."}
    before = timeline.peek(session.step - 1)
    if agent not in map(str, before.network.nodes):
        has_joined = agent in map(str, timeline.peek(session.step).network.nodes)
        absence = "has only just joined. Take a step." if has_joined else "is not here at this step."
        return found | {"note": f"Agent {agent} {absence}"}
    node = node_named(before, agent)
    cls = type(before.agent_at(node))
    around = _neighbours(before, agent)
    explanation = timeline.why(node, session.step)
    changed = {each.name for each in explanation.changes}
    return found | {
        "equations": explanation.equations,
        "rule": explanation.rule,
        "beliefs": [_finite(each) for each in explanation.beliefs if each.name not in changed],
        "choices": list(map(_finite, explanation.choices)),
        "changes": list(map(_finite, explanation.changes)),
        "neighbours": around,
        "added": {"term": OVERRIDE, "by": cls.__name__},
    }


def _neighbours(model: Model, name: str) -> str:
    """What colours the agent's neighbours, in a few words."""
    look, tied = model.description.look, set(partners(model, name)["names"]) - {name}
    values = present_shades(model)[[str(node) in tied for node in model.network.nodes]]
    if not len(values):
        return "It had no neighbours."
    start = f"It had {len(values):,} neighbour{'s' * (len(values) > 1)}"
    if look.graded:
        return f"{start}, with a mean {look.colour.replace('_', ' ')} of {values.mean():.4g}."
    counts = [(state, np.count_nonzero(values == place)) for place, state in enumerate(look.legend)]
    return f"{start}: " + ", ".join(f"{count} “{state}”" for state, count in counts if count) + "."


def _finite(entry: Any) -> dict[str, Any]:
    """JSON has no NaN, which a choice made without a free energy has."""
    return {
        name: None if isinstance(v, float) and not np.isfinite(v) else v for name, v in vars(entry).items()
    }
