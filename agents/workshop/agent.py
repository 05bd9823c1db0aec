"""A participant in the theatre workshop. Start here; equation numbers are the paper's."""

from __future__ import annotations

from collections.abc import Sequence
from math import sqrt

from itinerant.agents.base import Agent, Fixed
from itinerant.agents.elementary import clip, sigmoid
from itinerant.agents.inference import kalman_update, softmax
from itinerant.agents.workshop import planning
from itinerant.agents.workshop.dynamics import (
    CHAT,
    EXPRESS,
    REST,
    next_tie_trust,
    next_trust,
    next_variance,
    synchrony,
    trust_gain,
)
from itinerant.agents.workshop.parameters import WorkshopParameters
from itinerant.agents.workshop.perception import (
    jaakkola_update,
    learning_gain,
    mastery,
    observation_variance,
)

CUE, OBSERVATION, DRIFT, CHOICE = -1, -2, -3, -4  # what each random draw is for


class WorkshopAgent(Agent):
    """Rests, chats or expresses itself, whichever promises the least free energy."""

    p: WorkshopParameters

    # What it knows of itself
    action: int  # REST, CHAT or EXPRESS
    last_action: int
    empowerment: float  # u
    stamina: float  # H
    preferred_empowerment: float  # μ_U, which it learns

    # What it sees and believes of the group
    local_rate: float  # the true share of its neighbours expressing, weighted by trust
    observation: float  # o, its noisy view of that
    trust_mean: float  # m_S
    trust_variance: float  # v_S
    ties: Sequence[Tie]
    mean_tie_trust: float
    mean_tie_variance: float
    neighbours_chatting: int
    neighbours_expressing: int

    # Its plan
    rest_free_energy: float
    chat_free_energy: float
    express_free_energy: float
    rest_probability: float
    chat_probability: float
    express_probability: float

    def perceive(self) -> None:
        """Update beliefs from what the last step revealed."""
        if self.world.step > 1:
            self.infer_ties()
            self.infer_trust()
            self.learn_preference()

    def plan(self) -> None:
        """Give each action a probability."""
        self.survey_ties()
        self.weigh_actions()

    def act(self) -> None:
        """Draw an action with the planned probabilities (eq 57)."""
        rest, chat, express = self.rest_probability, self.chat_probability, self.express_probability
        self.action = self.noise.choose(CHOICE, rest, chat, express)

    def infer_ties(self) -> None:
        """Revise the belief about each neighbour."""
        for tie in self.ties:
            tie.infer()

    def infer_trust(self) -> None:
        """Predict collective trust, look at the neighbours, and correct: a Kalman filter (eqs 19-25).

        eq 19: o = e + √R · noise
        eq 21: m ← a_S m + b_S + c_S^Hill Hill(o_last)
        m is believed trust, e the share of neighbours expressing, and o a view of e with variance R.
        """
        p = self.p
        mean = next_trust(self.trust_mean, trust_gain(clip(self.observation, 0.0, 1.0), 0.0, p), p)
        variance = next_variance(self.trust_variance, p.trust_decay, p.trust_noise)
        noise = observation_variance(self.last_action, p)
        self.observation = self.local_rate + sqrt(noise) * self.noise.normal(OBSERVATION)
        self.trust_mean, self.trust_variance = kalman_update(mean, variance, self.observation, noise)

    def learn_preference(self) -> None:
        """Come to want more empowerment after a breakthrough among trusted people (eqs 26-31).

        eq 26, 29: μ_U ← μ_U + gain · mastery · (u − μ_U) + σ_μ · noise
        u is the empowerment felt, and μ_U that wanted.
        """
        overshoot = self.empowerment - self.preferred_empowerment
        growth = learning_gain(self.trust_mean, self.p) * mastery(overshoot, self.p) * overshoot
        self.preferred_empowerment += growth + self.p.preference_noise * self.noise.normal(DRIFT)

    def survey_ties(self) -> None:
        """Average the beliefs about ties, and count what the neighbours last did (eqs 47-50)."""
        trust = variance = 0.0
        chatting = expressing = 0
        for tie in self.ties:
            trust += tie.mean
            variance += tie.variance
            seen = tie.neighbour.last_action
            chatting += seen == CHAT
            expressing += seen == EXPRESS
        count = max(len(self.ties), 1)
        self.mean_tie_trust, self.mean_tie_variance = trust / count, variance / count
        self.neighbours_chatting, self.neighbours_expressing = chatting, expressing

    def weigh_actions(self) -> None:
        """The lower an action's expected free energy, the likelier it is (eq 57)."""
        rest = self.rest_free_energy = self.expected_free_energy(REST)
        chat = self.chat_free_energy = self.expected_free_energy(CHAT)
        express = self.express_free_energy = self.expected_free_energy(EXPRESS)
        probabilities = softmax(rest, chat, express, self.p.action_precision)
        self.rest_probability, self.chat_probability, self.express_probability = probabilities

    def expected_free_energy(self, action: int) -> float:
        """G: the risk of missing one's preferences, less the information to be gained (eqs 37 and 55).

        eq 37, 55: G = Risk_S + Risk_u + Risk_H + Risk_W − I_S − I_W
        S stands for collective trust, u for empowerment, H for stamina and W for ties. I is information.
        """
        terms = self.free_energy_terms(action)
        risk = terms.trust_risk + terms.empowerment_risk + terms.stamina_risk + terms.tie_risk
        return risk - (terms.trust_information + terms.tie_information)

    def free_energy_terms(self, action: int) -> planning.FreeEnergy:
        """Each term of eq 55 by name, for an `action`: 0 is Rest, 1 Chat and 2 Express."""
        trust_risk, trust_information = planning.foresee_trust(self, action)
        empowerment_risk = planning.foresee_empowerment(self, action)
        stamina_risk = planning.foresee_stamina(self, action)
        tie_risk, tie_information = planning.foresee_ties(self, action)
        return planning.FreeEnergy(
            trust_risk, empowerment_risk, stamina_risk, tie_risk, trust_information, tie_information
        )


class Tie:
    """What an agent believes about the trust between itself and one neighbour."""

    owner: Fixed[WorkshopAgent]
    neighbour: Fixed[WorkshopAgent]
    mean: float  # m_W
    variance: float  # v_W
    bond: Fixed[Bond]

    def infer(self) -> None:
        """Predict how the tie has changed (eq 15). Only a chat gives a cue to check that against."""
        owner, p = self.owner, self.owner.p
        in_step = synchrony(owner.last_action, self.neighbour.last_action)
        mean = next_tie_trust(self.mean, in_step, sigmoid(owner.trust_mean), p)
        variance = next_variance(self.variance, p.tie_decay, p.tie_noise)
        if owner.last_action == CHAT:
            warm = owner.noise.uniform(CUE, self.neighbour) < self.bond.strength
            mean, variance = jaakkola_update(mean, variance, warm)
        self.mean, self.variance = mean, variance


class Bond:
    """The true trust between two neighbours, which neither can see."""

    first: Fixed[WorkshopAgent]
    second: Fixed[WorkshopAgent]
    trust: float  # W
    strength: float  # σ(W)
