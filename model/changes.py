"""Changes of ties and members. They are checked at once, and carried out together when next needed."""

import hashlib
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from itinerant.agents.declarations import MAX_AGENTS
from itinerant.model.engine import requests
from itinerant.model.engine.names import AGENT, BOND, CLASS, LUCK, TIE
from itinerant.model.network_interventions import as_node, check_own_values
from itinerant.model.networks import Network, check_ties

if TYPE_CHECKING:
    from itinerant.model.base import Model

LOW = 2**32 - 1
MOST_ROUNDS = 1000  # of newcomers who, as they arrive, ask for more


@dataclass
class Newcomer:
    node: Hashable
    cls: type
    values: Mapping[str, Any]


class Changes:
    """People go by their index in `network`, which is as the tables have it. Newcomers follow on."""

    def __init__(self, model: "Model", network: Network) -> None:
        self.model, self.network = model, network
        self.ties: dict[int, bool] = {}  # by the key of the pair
        self.leaving: set[int] = set()
        self.coming: dict[int, Newcomer] = {}
        self._places: dict[Hashable, int] = {}  # of newcomers
        self._numbered = network.size  # the next number for a newcomer without a name
        self._first_new_id = (-1, 0)  # a step, and the first `unique_id` given out since
        self._cut: tuple[int, list[Any]] = (-1, [])  # a step, and the keys and state of the ties cut since

    # Noting

    def __contains__(self, node: Hashable) -> bool:
        return node in self._places or (node in self.network and self.network.index(node) not in self.leaving)

    def index(self, node: Hashable) -> int:
        if node in self._places:
            return self._places[node]
        if (index := self.network.index(node)) in self.leaving:
            raise ValueError(f"The network has no node {node!r}: it has left.")
        return index

    def _node(self, index: int) -> Hashable:
        return self.coming[index].node if index >= self.network.size else self.network.nodes[index]

    def change_tie(self, one: Hashable, other: Hashable, is_tied: bool) -> None:
        first, second = sorted((self.index(one), self.index(other)))
        was_tied = self.ties.get(second << 32 | first)
        if was_tied is None:
            was_tied = second < self.network.size and self.network.has_tie(first, second)
        if was_tied == is_tied:
            raise ValueError(f"{one!r} and {other!r} are {'tied already' if is_tied else 'not tied'}.")
        check_ties(self.network.n_ties + is_tied)
        self._note_tie(first, second, is_tied)

    def _note_tie(self, one: int, other: int, is_tied: bool) -> None:
        self.ties[max(one, other) << 32 | min(one, other)] = is_tied
        self.model.memory.has_changes = True
        if grid := self.model.made_grid:
            grid.show_tie(self._node(one), self._node(other), is_tied)

    def set_ties(self, pairs: Iterable[tuple[Hashable, Hashable]]) -> None:
        self.carry_out()
        wanted = {max(ends) << 32 | min(ends) for ends in (list(map(self.index, pair)) for pair in pairs)}
        for key in wanted.symmetric_difference(self.network.keys.tolist()):
            self._note_tie(key & LOW, key >> 32, key in wanted)

    def unused_number(self) -> int:
        while self._numbered in self:
            self._numbered += 1
        return self._numbered

    def add_agent(
        self, node: Hashable, ties: Iterable[Hashable], cls: Any, values: Mapping[str, Any]
    ) -> None:
        model = self.model
        if node in self:
            raise ValueError(f"There is a node {node!r} already. Give the newcomer another name.")
        if self.network.size + len(self.coming) >= MAX_AGENTS:
            raise ValueError(f"A model may have at most {MAX_AGENTS:,} agents.")
        others = list(map(self.index, ties))
        check_ties(self.network.n_ties + len(others))
        cls = model.admit_class(cls)
        values = check_own_values(model.parameters, {**model.blueprint.own_values.get(cls, {}), **values})
        index = self._places[node] = self.network.size + len(self.coming)
        self.coming[index], model.memory.has_changes = Newcomer(node, cls, values), True
        if model.made_grid:
            model.made_grid.show_agent(node, ...)
        for other in others:
            self._note_tie(index, other, True)

    def remove_agent(self, node: Hashable) -> None:
        if node in self._places:
            self.carry_out()
        index = self.index(node)
        if self.network.size + len(self.coming) - len(self.leaving) == 1:
            raise ValueError(f"{node!r} is the last agent, and a model needs one.")
        self._note_leaving(index)

    def _note_leaving(self, index: int) -> None:
        model = self.model
        self.leaving.add(index)
        model.memory.has_changes = True
        if (agent := model.memory.tables[AGENT].rows.get(index)) is not None:
            model.dismiss_agent(agent)
        if model.made_grid:
            model.made_grid.show_agent(self._node(index), None)

    def take_requests(self) -> None:
        """Do what was asked for during the step, in that order. What is moot by then is passed over."""
        for _ in range(MOST_ROUNDS):
            if not self.model.runner.has_requests:
                return
            asked = list(requests.taken(self.model.memory))
            leavers = {one for kind, one, _, _ in asked if kind == requests.REMOVE_AGENT}
            if len(leavers) == self.network.size and all(each[0] != requests.ADD_AGENT for each in asked):
                raise ValueError(
                    f"At step {self.model.world.step} all agents would leave, and a model needs one."
                )
            for kind, one, other, (node, cls, values) in asked:
                if kind == requests.ADD_AGENT:
                    self.add_agent(
                        self.take_number() if node is None else as_node(node), (), cls, values or {}
                    )
                elif one in self.leaving or other in self.leaving:
                    continue
                elif kind == requests.REMOVE_AGENT:
                    self._note_leaving(one)
                elif kind == requests.TIE_NEWCOMER:
                    self._note_tie(one, self.network.size + len(self.coming) - 1, True)
                else:
                    self._note_tie(one, other, kind == requests.ADD_TIE)
            self.carry_out()
        raise ValueError("Newcomers keep asking for more changes as they arrive.")

    def take_number(self) -> int:
        self._numbered = self.unused_number() + 1
        return self._numbered - 1

    # Carrying out

    def carry_out(self) -> None:
        model, memory, old = self.model, self.model.memory, self.network
        if not memory.has_changes:
            return
        ties, leaving, coming = self.ties, self.leaving, list(self.coming.values())
        self.ties, self.leaving, self.coming, self._places, memory.has_changes = {}, set(), {}, {}, False
        stays = np.ones(old.size + len(coming), dtype=bool)
        stays[list(leaving)] = False
        places, nodes = np.where(stays, stays.cumsum() - 1, -1), old.nodes
        if leaving or coming:
            nodes = [*old.labels[stays[: old.size]].tolist(), *(each.node for each in coming)]
        keys, sources = (
            (None, None) if memory.unlisted and not ties and not coming else _new_ties(old.keys, ties, places)
        )
        state = self._tie_state() if BOND in memory.cells else None
        if state is not None and sources is not None:
            self._remember_cut(
                state, np.flatnonzero(np.bincount(sources + 1, minlength=old.n_ties + 1)[1:] == 0)
            )
        self.network = old.changed(nodes, keys)
        first = old.size - len(leaving)
        if leaving or coming:
            self._change_members(places[: old.size], first, coming)
        model.lay_out_ties()
        new_rows = {name: np.empty(0, dtype=int) for name in memory.tables}
        new_rows[AGENT] = np.arange(first, len(nodes))
        if state is not None:
            new_rows |= self._restore_ties(state, sources)
        model.rewired(places[: old.size])
        model.start_rows(new_rows)

    def _change_members(self, places: np.ndarray, first: int, coming: list[Newcomer]) -> None:
        model, memory = self.model, self.model.memory
        ids = memory.raw(AGENT, "unique_id")
        if self._first_new_id[0] != model.history.rows:
            self._first_new_id = model.history.rows, model.agent_id_counter
        # One who leaves before any step has seen it gives its id back.
        for number in reversed(ids[places < 0].tolist()):
            model.agent_id_counter -= number == model.agent_id_counter - 1 >= self._first_new_id[1]
        memory.keep_agents(places, first + len(coming))
        for index, each in enumerate(coming, first):
            memory.raw(AGENT, CLASS)[index] = model.agent_classes.index(each.cls)
            memory.raw(AGENT, "unique_id")[index] = model.agent_id_counter
            memory.raw(AGENT, LUCK)[index] = _luck_of(each.node)
            model.agent_id_counter += 1
        model.seat_agents(slice(first, None), [each.values for each in coming])

    def _tie_cells(self) -> list[tuple[np.ndarray, Any]]:
        """Each column of state that a pair has, with its rows there."""
        memory, columns = self.model.memory, self.model.memory.layout.columns
        rows = np.empty((2, memory.count(BOND)), dtype=np.int64)
        side = (memory.raw(TIE, "owner") > memory.raw(TIE, "neighbour")).view(np.int8)
        rows[side, memory.raw(TIE, "bond")] = np.arange(len(side))
        parts = (BOND, slice(memory.count(BOND))), (TIE, rows[0]), (TIE, rows[1])
        return [
            (memory.cells[table][each.place], where)
            for table, where in parts
            for each in columns[table].values()
            if not each.fixed
        ]

    def _tie_state(self) -> np.ndarray:
        return np.array([cells[where] for cells, where in self._tie_cells()])

    def _lasting_keys(self, pairs: np.ndarray) -> np.ndarray:
        ids = self.model.memory.raw(AGENT, "unique_id")[self.network.pairs[pairs]]
        return ids[:, 1] << 32 | ids[:, 0]

    def _remember_cut(self, state: np.ndarray, pairs: np.ndarray) -> None:
        """A tie that is made again before the next step goes on where it was."""
        step = self.model.history.rows
        earlier = self._cut[1] if self._cut[0] == step else []
        self._cut = step, [*earlier, (self._lasting_keys(pairs), state[:, pairs])]

    def _restore_ties(self, state: np.ndarray, sources: Any) -> dict[str, np.ndarray]:
        """Returns the rows of the ties that are really new."""
        new = np.flatnonzero(sources < 0)
        state = np.concatenate([state, np.zeros((len(state), 1), dtype=np.int64)], axis=1)[:, sources]
        for keys, kept in reversed(self._cut[1]):
            _, mine, theirs = np.intersect1d(
                self._lasting_keys(new), keys, assume_unique=True, return_indices=True
            )
            state[:, new[mine]], new = kept[:, theirs], np.delete(new, mine)
        for (cells, where), values in zip(self._tie_cells(), state, strict=True):
            cells[where] = values
        is_new = np.zeros(len(sources), dtype=bool)
        is_new[new] = True
        return {BOND: new, TIE: np.flatnonzero(is_new[self.model.memory.raw(TIE, "bond")])}


def _luck_of(newcomer: Hashable) -> int:
    """By name, so that who else has joined makes no difference. No founder's number is as high."""
    return 2**40 + int.from_bytes(hashlib.sha256(repr(newcomer).encode()).digest()[:5])


def _new_ties(
    keys: np.ndarray, changed: dict[int, bool], places: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The keys afterwards, and for each its place among the old ones, or -1."""
    asked, is_tied = np.fromiter(changed, np.int64), np.fromiter(changed.values(), bool)
    order = asked.argsort()
    asked, is_tied = asked[order], is_tied[order]
    at = keys.searchsorted(asked)
    is_there = np.append(keys, -1)[at] == asked
    added, kept = is_tied & ~is_there, np.ones(len(keys), dtype=bool)
    kept[at[is_there & ~is_tied]] = False
    keys, sources, kept = (
        np.insert(old, at[added], new)
        for old, new in ((keys, asked[added]), (np.arange(len(keys)), -1), (kept, True))
    )
    if places[-1] < len(places) - 1:
        first, second = places[keys & LOW], places[keys >> 32]
        keys, kept = second << 32 | first, kept & (first >= 0) & (second >= 0)
    return keys[kept], sources[kept]
