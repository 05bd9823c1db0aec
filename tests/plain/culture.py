"""The culture model in plain Mesa: a dense softmax over every neighbour, and no pooling."""

import math
import random
from types import SimpleNamespace

import mesa
import networkx as nx
import numpy as np

from itinerant.agents.culture.parameters import CultureParameters
from tests.plain.luck import OwnLuck, SharedLuck

FOR_NEW, FOR_OLD, CHOICE, STRANGER = -1, -2, -3, -11
DEFAULTS = dict(CultureParameters())


def sigmoid(x):
    return 1 / (1 + math.exp(-x)) if x > -700 else 0.0


def clip(q):
    return min(max(q, 1e-12), 1 - 1e-12)


def logit(q):
    return math.log(clip(q) / (1 - clip(q)))


def kl(q, c):
    return q * math.log(q / c) + (1 - q) * math.log((1 - q) / (1 - c))


class PlainAgent(mesa.Agent):
    def __init__(self, model, rogue, strong):
        super().__init__(model)
        p, draw = model.p, model.random
        self.p, self.rogue = p, rogue
        self.x = p.rogue_belief if rogue else 0.5 - 0.5 * draw.betavariate(p.adherence_a, p.adherence_b)
        self.sensitivity = draw.gammavariate(p.sensitivity_shape, p.sensitivity_mean / p.sensitivity_shape)
        self.commitment = draw.gammavariate(p.commitment_shape, p.commitment_mean / p.commitment_shape)
        self.epsilon = sigmoid(-draw.gammavariate(p.stability_shape, p.stability_mean / p.stability_shape))
        v = draw.betavariate(
            p.valence_mean * p.valence_concentration, (1 - p.valence_mean) * p.valence_concentration
        )
        self.alpha = [[p.own_idea_count * v, p.own_idea_count * (1 - v)], [p.other_idea_count / 2] * 2]
        if rogue:
            self.alpha.reverse()
        bias = p.strong_bias if strong else p.weak_bias
        self.b = [
            draw.betavariate(bias * p.bias_concentration, (1 - bias) * p.bias_concentration) for _ in "on"
        ]
        self.e, self.h, self.memory = [1.0, 1.0], {}, {}
        self.s, self.host = 0.5, self

    def copy_traits(self, other):
        self.rogue, self.x, self.epsilon = other.is_rogue, other.belief, other.volatility
        self.sensitivity, self.commitment, self.b = (
            other.sensitivity,
            other.commitment,
            [other.old_bias, other.new_bias],
        )
        self.alpha = [[other.old_positive, other.old_negative], [other.new_positive, other.new_negative]]

    def precision(self, linked):
        s = self.s if linked else 0.5
        return 1 / (self.p.positive_rate * s + self.p.negative_rate * (1 - s))

    def perceive(self):
        old, new = (positive / (positive + negative) for positive, negative in self.alpha)
        self.s = old * (1 - self.x) + new * self.x

    def free_energy(self, other, c):
        p = self.p
        if other is self:
            return p.risk_weight * kl(clip(self.x), c)
        if other in self.memory and self.model.steps - self.memory[other][1] <= p.memory_days:
            return p.risk_weight * kl(self.memory[other][0], c)
        return p.risk_weight * kl(0.5, c) - p.novelty

    def plan(self):
        p = self.p
        self.options = self.model.grid.get_neighbors(self.pos)
        if p.may_stay_home or not self.options:
            self.options.append(self)
        c = clip(self.b[1] * self.x + (1 - self.b[0]) * (1 - self.x))
        gamma = p.visit_precision * self.precision(p.valence_sets_visits)
        scores = [
            -gamma * self.free_energy(other, c) + p.visit_habit_precision * math.log(self.h.get(other, 1.0))
            for other in self.options
        ]
        best = max(scores)
        self.weights = [math.exp(score - best) for score in scores]

    def act(self):
        if isinstance(self.model.luck, SharedLuck):
            self.host = self.draw_as_the_product_does()
        else:
            self.host = self.random.choices(self.options, self.weights)[0]

    def draw_as_the_product_does(self):
        """Lay the dense weights out as strangers, home, then partners in the order met."""
        luck, weight = self.model.luck, dict(zip(self.options, self.weights, strict=True))
        neighbours = sorted(
            (other for other in self.options if other is not self), key=lambda other: other.pos
        )
        never_met = [other for other in neighbours if other not in self.memory]
        draw = luck.uniform(CHOICE, self.pos) * sum(self.weights) - sum(weight[other] for other in never_met)
        if draw < 0:
            tries = (
                neighbours[int(luck.uniform(STRANGER, self.pos, n) * len(neighbours))] for n in range(10**6)
            )
            return next(other for other in tries if other in never_met)
        for other in (self, *self.memory):
            draw -= weight.get(other, 0.0)
            if draw < 0:
                return other
        raise AssertionError("The weights do not add up")

    def express(self, partner):
        p, luck, cap = self.p, self.model.luck, self.p.log_odds_cap
        sign = -1 if p.expression_sign == "printed" else 1
        w = sign * self.precision(p.valence_sets_expression) * logit(self.x)
        w = max(-cap, min(cap, w + p.expression_habit_precision * math.log(self.e[1] / self.e[0])))
        if not p.noisy_expression:
            return w
        z = luck.log_gamma(p.expression_concentration * sigmoid(w), FOR_NEW, self.pos, partner.pos)
        z -= luck.log_gamma(p.expression_concentration * sigmoid(-w), FOR_OLD, self.pos, partner.pos)
        return max(-cap, min(cap, z))

    def update(self):
        p = self.p
        evidence = sum(self.commitment * own + self.sensitivity * heard for _, own, heard in self.talks)
        if not self.rogue:
            epsilon = self.epsilon * p.volatile_beliefs
            self.x = epsilon + (1 - 2 * epsilon) * sigmoid(logit(self.x) + evidence)
        for partner, z_own, z_heard in self.talks:
            own, heard = clip(sigmoid(z_own)), clip(sigmoid(z_heard))
            self.memory[partner] = heard, self.model.steps
            for s, o in ((self.s, own), (partner.s, heard)):
                feelings = (s, 1 - s) if p.valence_learning == "corrected" else np.log([clip(s), clip(1 - s)])
                for counts, support in zip(self.alpha, (1 - o, o), strict=True):
                    for valence in (0, 1):
                        counts[valence] = max(
                            counts[valence] + p.learning_rate * feelings[valence] * support, 1e-6
                        )
            self.e[0] += p.expression_habit_rate * (1 - own)
            self.e[1] += p.expression_habit_rate * own
        self.h[self.host] = self.h.get(self.host, 1.0) + p.visit_habit_rate


class PlainCulture(mesa.Model):
    """With `like`, it starts from that product model's graph and traits, and shares its noise."""

    def __init__(self, rng=0, like=None, record_agents=True, **parameters):
        super().__init__(rng=rng)
        self.seed, self.luck = rng, (SharedLuck if like else OwnLuck)(self)
        p = self.p = SimpleNamespace(**(dict(like.agent_parameters()) if like else DEFAULTS | parameters))
        graph = like.network.graph() if like else nx.complete_graph(p.n_agents)
        self.grid = mesa.space.NetworkGrid(graph)
        ordinary = range(p.n_rogues, len(graph))
        strong = set(
            random.Random(rng).sample(ordinary, math.floor(len(ordinary) * p.strong_bias_share + 0.5))
        )
        for node in graph:
            agent = PlainAgent(self, node < p.n_rogues, node < p.n_rogues or node in strong)
            self.grid.place_agent(agent, node)
            if like:
                agent.copy_traits(like.agent_at(node))
        self.ordinary = [agent for agent in self.agents if not agent.rogue]
        self.visits = []
        self.datacollector = mesa.DataCollector(
            {
                "novel_share": lambda model: sum(a.x > 0.5 for a in model.ordinary) / len(model.ordinary),
                "mean_belief": lambda model: sum(a.x for a in model.ordinary) / len(model.ordinary),
            },
            {"belief": "x", "valence": "s", "host": lambda agent: agent.host.pos} if record_agents else None,
        )
        self.datacollector.collect(self)

    def step(self):
        self.agents.do("perceive")
        self.agents.do("plan")
        self.agents.do("act")
        pairs = {}
        for agent in self.agents:
            agent.talks = []
            if agent.host is not agent:
                pairs.setdefault(frozenset((agent, agent.host)), (agent, agent.host))
        for one, other in pairs.values():
            said, replied = one.express(other), other.express(one)
            one.talks.append((other, said, replied))
            other.talks.append((one, replied, said))
        counted = [a for a in self.ordinary if a.host is not a and not a.host.rogue]
        self.visits.append([(agent.x > 0.5, agent.host.x > 0.5) for agent in counted])
        self.agents.do("update")
        self.datacollector.collect(self)

    def summary(self, diagnose=True):
        visitors, hosts = np.array([visit for day in self.visits[-20:] for visit in day]).reshape(-1, 2).T
        chance = visitors.mean() * hosts.mean() + (1 - visitors.mean()) * (1 - hosts.mean())
        return {
            "final_novel_share": np.mean(self.datacollector.model_vars["novel_share"][-10:]),
            "assortativity": (np.mean(visitors == hosts) - chance) / (1 - chance) if chance < 1 else None,
        }
