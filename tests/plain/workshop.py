"""The workshop as one would write it in plain Mesa. It shares no equation with the product."""

import math
from types import SimpleNamespace

import hdbscan
import mesa
import networkx as nx
import numpy as np
from scipy import stats

from itinerant.agents.workshop.parameters import WorkshopParameters
from tests.plain.luck import OwnLuck

REST, CHAT, EXPRESS = 0, 1, 2
PHI = ((-0.5, -0.5, -1.0), (-0.5, 0.5, -1.0), (-1.0, -1.0, 1.0))
CUE, OBSERVATION, DRIFT, CHOICE, EMPOWERMENT, BOND, TRUST = -1, -2, -3, -4, -11, -12, -13
DEFAULTS = dict(WorkshopParameters())


def sigmoid(x):
    return 1 / (1 + math.exp(-x))


def hill(x, n, k):
    return x**n / (x**n + k**n) if x > 0 else 0.0


def clip(x):
    return min(max(x, 0.0), 1.0)


class PlainAgent(mesa.Agent):
    def __init__(self, model, p):
        super().__init__(model)
        self.p = p
        self.action, self.next_action = REST, REST
        self.u, self.h, self.mu_u = p.initial_empowerment, p.max_stamina, p.preferred_empowerment
        self.m, self.v = p.initial_trust, 0.1
        self.observation = self.local_rate = 0.0
        self.r = (p.rest_variance, p.chat_variance, p.express_variance)

    def meet(self):
        self.neighbours = self.model.grid.get_neighbors(self.pos)
        variance = self.p.tie_noise**2 / (1 - self.p.tie_decay**2)
        self.ties = dict.fromkeys(self.neighbours, (0.0, variance))

    def perceive(self):
        p, luck, graph = self.p, self.model.luck, self.model.grid.G
        trust = sigmoid(self.m)
        for other, (m, v) in self.ties.items():
            m = p.tie_decay * m + p.tie_baseline + p.synchrony_gain * PHI[self.action][other.action] * trust
            v = p.tie_decay**2 * v + p.tie_noise**2
            if self.action == CHAT:
                y = luck.uniform(CUE, self.pos, other.pos) < sigmoid(graph[self.pos][other.pos]["w"])
                xi = math.sqrt(v + m * m)
                new_v = 1 / (1 / v + math.tanh(xi / 2) / (2 * xi))
                m, v = new_v * (m / v + y - 0.5), new_v
            self.ties[other] = m, v

        boost = p.hill_strength * hill(clip(self.observation), p.hill_coefficient, p.hill_threshold)
        m, v = p.trust_decay * self.m + p.trust_baseline + boost, p.trust_decay**2 * self.v + p.trust_noise**2
        r = self.r[self.action]
        self.observation = self.local_rate + math.sqrt(r) * luck.normal(OBSERVATION, self.pos)
        gain = v / (v + r)
        self.m, self.v = m + gain * (self.observation - m), (1 - gain) * v

        if self.u >= self.mu_u:
            gate = sigmoid(p.precision_sharpness * (self.m - p.trust_threshold))
            precision = p.min_precision + (p.max_precision - p.min_precision) * gate
            if p.gating == "none":
                precision = p.max_precision
            z = (
                sigmoid(p.mastery_sharpness * (self.u - self.mu_u - p.mastery_gap))
                if p.gating == "double"
                else 1
            )
            gain = p.preference_variance * precision / (p.preference_variance * precision + 1)
            self.mu_u += gain * z * (self.u - self.mu_u)
        self.mu_u += p.preference_noise * luck.normal(DRIFT, self.pos)

    def next_stamina(self, h, action, others):
        p = self.p
        if action == REST:
            return min(h + p.rest_recovery, p.max_stamina)
        if action == CHAT:
            return max(h - p.chat_cost, 0.0)
        saving = p.cooperative_discount * hill(others, p.stamina_hill_coefficient, p.stamina_hill_threshold)
        return max(h - p.express_cost * (1 - saving), 0.0)

    def expected_free_energy(self, action):
        p, k = self.p, len(self.ties)
        m, v, u, h, others, total = self.m, self.v, self.u, self.h, clip(self.m), 0.0
        if k:
            mean = sum(tie[0] for tie in self.ties.values()) / k
            w = sum(tie[1] for tie in self.ties.values()) / k
            phi = sum(PHI[action][other.action] for other in self.neighbours) / k
        share = (0.0, 1.0, p.express_tie_information)[action]
        boost = p.hill_strength * hill(float(action == EXPRESS), p.hill_coefficient, p.hill_threshold)
        for _ in range(p.horizon):
            trust, information = sigmoid(m), 0.5 * math.log(1 + v / self.r[action])
            vicarious = p.vicarious_gain * others * (1 + p.cooperative_gain * sigmoid(u))
            u = p.empowerment_decay * u + p.self_expression_gain * (action == EXPRESS) + vicarious
            if p.complete_model:
                u += p.trust_coupling * trust * others
            h = self.next_stamina(h, action, others)
            m, v = p.trust_decay * m + p.trust_baseline + boost, p.trust_decay**2 * v + p.trust_noise**2
            total += p.trust_weight * ((m - p.preferred_trust) ** 2 + v) - information
            total += (
                p.empowerment_weight * (u - self.mu_u) ** 2
                + p.stamina_weight * (h - p.preferred_stamina) ** 2
            )
            v *= math.exp(-2 * information)
            if k:
                mean = p.tie_decay * mean + p.tie_baseline + p.synchrony_gain * phi * trust
                w = p.tie_decay**2 * w + p.tie_noise**2
                total += p.tie_weight * ((mean - p.preferred_tie_trust) ** 2 + w / k)
                if share:
                    information = share * 0.5 * math.log(1 + w / p.tie_noise**2)
                    total -= information
                    w *= math.exp(-2 * information)
        return total

    def plan(self):
        self.g = [self.expected_free_energy(action) for action in (REST, CHAT, EXPRESS)]
        least = min(self.g)
        self.weights = [math.exp(-self.p.action_precision * (g - least)) for g in self.g]

    def act(self):
        draw = self.model.luck.uniform(CHOICE, self.pos) * sum(self.weights)
        self.action = (draw >= self.weights[0]) + (draw >= self.weights[0] + self.weights[1])

    def respond(self):
        p, graph = self.p, self.model.grid.G
        weights = [sigmoid(graph[self.pos][other.pos]["w"]) for other in self.neighbours]
        expressing = sum(
            w for w, other in zip(weights, self.neighbours, strict=True) if other.action == EXPRESS
        )
        rate = self.local_rate = expressing / (sum(weights) + 1e-8)
        self.u = (
            p.empowerment_decay * self.u
            + p.self_expression_gain * (self.action == EXPRESS)
            + p.vicarious_gain * rate * (1 + p.cooperative_gain * sigmoid(self.u))
            + p.trust_coupling * sigmoid(self.model.trust) * rate
            + p.empowerment_noise * self.model.luck.normal(EMPOWERMENT, self.pos)
        )
        self.h = self.next_stamina(self.h, self.action, rate)


class PlainWorkshop(mesa.Model):
    """`own` gives single agents their own parameters, as {node: {name: value}}."""

    def __init__(self, rng=0, graph=None, luck=OwnLuck, own=None, record_agents=True, **parameters):
        super().__init__(rng=rng)
        self.seed, self.luck = rng, luck(self)
        p = self.p = SimpleNamespace(**(DEFAULTS | parameters))
        if graph is None:
            graph = nx.fast_gnp_random_graph(p.n_agents, p.mean_degree / (p.n_agents - 1), seed=rng)
        nx.set_edge_attributes(graph, 0.0, "w")
        self.grid, self.trust, self.at = mesa.space.NetworkGrid(graph), p.initial_trust, {}
        for node in graph:
            mine = SimpleNamespace(**(vars(p) | own[node])) if own else p
            self.at[node] = PlainAgent(self, mine)
            self.grid.place_agent(self.at[node], node)
        self.agents.do("meet")
        self.expression_rate = self.chat_rate = 0.0
        columns = {"action": "action", "empowerment": "u", "stamina": "h", "trust_mean": "m"}
        self.datacollector = mesa.DataCollector(
            {
                "expression_rate": "expression_rate",
                "chat_rate": "chat_rate",
                "trust": "trust",
                "mean_empowerment": lambda model: model.mean("u"),
                "mean_stamina": lambda model: model.mean("h"),
                "mean_trust_belief": lambda model: model.mean("m"),
                "mean_preferred_empowerment": lambda model: model.mean("mu_u"),
            },
            {**columns, "preferred_empowerment": "mu_u"} if record_agents else None,
        )
        self.datacollector.collect(self)

    def mean(self, name):
        return sum(getattr(agent, name) for agent in self.at.values()) / len(self.at)

    def step(self):
        p = self.p
        if self.steps > 1:
            self.agents.do("perceive")
        self.agents.do("plan")
        self.agents.do("act")
        self.agents.do("respond")
        trust = sigmoid(self.trust)
        for i, j, edge in self.grid.G.edges(data=True):
            phi = PHI[self.at[i].action][self.at[j].action]
            jolt = p.tie_noise * self.luck.normal(BOND, min(i, j), max(i, j))
            edge["w"] = p.tie_decay * edge["w"] + p.tie_baseline + p.synchrony_gain * phi * trust + jolt
        actions = [agent.action for agent in self.at.values()]
        self.expression_rate, self.chat_rate = (actions.count(a) / len(actions) for a in (EXPRESS, CHAT))
        self.trust = (
            p.trust_decay * self.trust
            + p.trust_baseline
            + p.hill_strength * hill(self.expression_rate, p.hill_coefficient, p.hill_threshold)
            + p.chat_trust_gain * self.chat_rate
            + p.trust_noise * self.luck.normal(TRUST, 0)
        )
        self.datacollector.collect(self)

    def summary(self, diagnose=True):
        columns = {name: np.array(values[1:]) for name, values in self.datacollector.model_vars.items()}
        express, chat = columns["expression_rate"], columns["chat_rate"]
        shares = np.clip([express, chat, 1 - express - chat], 0, 1)
        summary = {
            "mean_expression": express.mean(),
            "transitions": int(np.sum(np.diff(express > 0.5))),
            "action_entropy": stats.entropy(shares, base=2).mean(),
            "preference_rise": columns["mean_preferred_empowerment"][[0, -1]] @ [-1, 1],
        }
        if diagnose:
            x = np.column_stack(
                [columns[n] for n in ("expression_rate", "trust", "mean_empowerment", "mean_stamina")]
            )
            x = (x - x.mean(0)) / np.where(x.std(0) < 1e-9, np.inf, x.std(0))
            labels = hdbscan.HDBSCAN(
                min_cluster_size=15, min_samples=5, algorithm="prims_kdtree"
            ).fit_predict(x)
            stays = [len(run) for run in np.split(labels, np.flatnonzero(np.diff(labels)) + 1) if run[0] >= 0]
            distance = np.linalg.norm(np.diff(x, axis=0), axis=1)
            moved = (distance[20:] > 0) & (distance[:-20] > 0)
            exponent = np.log(distance[20:][moved] / distance[:-20][moved]) / 20
            summary["exponent_sd"] = exponent.std()
            summary["passes_paper_test"] = bool(
                express.any()
                and labels.max() >= 1
                and len(stays) > 2
                and len(set(stays)) > 1
                and stats.skew(stays) > 1.5
                and abs(exponent.mean()) < 0.05 < exponent.std()
                and np.mean(np.diff(np.sign(exponent)) != 0) > 0.2
            )
        return summary
