"""Lengths, indexing and loops, for rows, ranges, tuples and lists."""

from collections.abc import Callable
from functools import partial
from typing import Any

from itinerant.model.engine.compiler.cells import INDEX_BITS
from itinerant.model.engine.compiler.code import FALSE, ONE, TRUE, ZERO, Num, literal
from itinerant.model.engine.compiler.lists import Again, Lists
from itinerant.model.engine.compiler.values import (
    Const,
    Growing,
    Keyed,
    Maybe,
    Mixed,
    OneOf,
    Range,
    Row,
    Span,
    Symbol,
    Tuple,
    Unusable,
    Value,
    Walk,
    described,
    plain,
)
from itinerant.model.engine.source import Unsupported
from itinerant.model.engine.symbols import code_of

MOST_UNROLLED = 12  # turns of one loop that are written out
MOST_COPIES = 64  # of a body inside several such loops
LANES = 8
REUSED = "a loop's variable is used after the loop"


class Sequences(Lists):
    widens: bool  # whether a loop over one row's span may take several items at once

    only_tie: Row | None = None  # what the next loop is to take, in a stage that goes through the ties

    def begin(self, items: dict[Any, Value], widens: bool) -> None:
        self.begin_lists(items)
        self.widens, self.copies = widens, 1
        self.in_spans = 0  # lines written inside loops over spans whose length differs by lane

    def truth(self, value: Value) -> Num:
        match value:
            case Num(kind) if kind is bool:
                return value
            case Num() | Mixed():
                return self.compare("ne", value, ZERO)
            case Maybe(inner, present):
                return self.code.both(present, self.truth(inner))
            case Row():
                self.require_usual(value, "__bool__", "__len__")
                return TRUE
            case Symbol(kind, code):
                return (
                    self.compare("ne", code, literal(code_of("")))
                    if kind is str
                    else self.by_member(value, self.truth)
                )
            case Const(thing) if thing is None or type(thing) is str or hasattr(thing, "_value_"):
                return literal(bool(thing))
        return self.compare("gt", self.length(value), ZERO)

    def length(self, value: Value, walking: bool = False) -> Num:
        match self.certain(value):
            case Span(count=count) | Range(count=count):
                return count
            case Tuple(items, kind) if kind is not set:
                return literal(len(items))
            case Growing(count=count):
                return self.code.load(count, int, bits=INDEX_BITS)
            case Const(thing) if type(thing) is dict and len(thing) <= 256:
                return literal(len(thing))
            case Keyed(keys):
                return self.length(keys)
            case OneOf() as several:
                return self.by_option(several, self.length)
            case Walk(_, (part,), Num() as count) if walking:
                self.fail_if(self.compare("ne", self.length(part, True), count))
                return count
            case Walk(_, parts) if walking:
                first, *rest = (self.length(part, True) for part in parts)
                for count in rest:
                    first = self.choose(self.compare("lt", count, first), count, first)
                return first
        raise Unsupported(f"it takes {described(value)} for a sequence")

    def by_option(self, value: Value, act: Callable[[Value], Value]) -> Value:
        """Apply `act` to whichever sequence `value` is."""
        if not isinstance(value, OneOf):
            return act(value)
        self.require_single(value)
        (_, first), *rest = value.options.items()
        if not rest:
            return act(first.value)
        return self.branch(
            first.present, lambda: act(first.value), lambda: self.by_option(OneOf(dict(rest)), act)
        )

    def view(self, kind: Any, value: Value) -> Walk:
        """`reversed(value)` or `iter(value)`."""
        return Walk(kind, (value,), self.length(value))

    def walkable(self, value: Value) -> Value:
        """What a loop over `value` goes through."""
        match value := self.certain(value):
            case Const(thing) if type(thing) is dict or hasattr(thing, "__members__"):
                return plain(tuple(thing))
            case Keyed(keys):
                return self.view(iter, keys)
        return value

    def _item(self, value: Value, place: Num, valid: Num | None = None) -> Value:
        match value:
            case Span():
                return self.item_of(value, place, valid)
            case Range(start, _, step):
                return self.binary(
                    "add", start, place if step == 1 else self.binary("mul", place, literal(step))
                )
            case Growing():
                return self.get(value, place, valid or TRUE)
            case OneOf():
                return self.by_option(value, lambda option: self._item(option, place, valid))
            case Walk(kind, (part,), Num() as count):
                back = kind is reversed and self.binary("sub", self.binary("sub", count, ONE), place)
                return self._item(part, back or place)
            case Walk(_, parts):
                items = tuple(self._item(part, place) for part in parts)
                return None if None in items else Tuple(items)
            case Tuple(()):
                return None
            case Tuple(items):
                if place.known is not None:
                    return items[place.known if 0 <= place.known < len(items) else 0]
                found = items[0]
                for number, item in enumerate(items[1:], 1):
                    found = self.choose(self.compare("eq", place, literal(number)), item, found)
                return found
        raise Unsupported(f"it takes an item from {described(value)}")

    def _checked_place(self, value: Value, key: Value) -> tuple[Num, Num]:
        place, count = self.small(self.whole(key)), self.length(value)
        place = self.choose(self.compare("lt", place, ZERO), self.binary("add", place, count), place)
        valid = self.code.both(self.compare("ge", place, ZERO), self.compare("lt", place, count))
        self.fail_if(self.code.negate(valid))
        return place, valid

    def subscript(self, value: Value, key: Value) -> Value:
        value = self.certain(value)
        if isinstance(value, Const) and type(value.thing) is dict:
            found, is_there = self.look_up(value, key, None)
            self.fail_if(self.code.negate(is_there))
        else:
            found = self._item(value, *self._checked_place(value, key))
        return Unusable("it takes an item from something empty") if found is None else found

    def look_up(self, table: Const, key: Value, default: Value) -> tuple[Value, Num]:
        self.length(table)
        found, is_there = default, FALSE
        for each, item in table.thing.items():
            is_this = self.matches(key, plain(each))
            found, is_there = self.choose(is_this, plain(item), found), self.code.either(is_there, is_this)
        return found, is_there

    def each(
        self, value: Value, body: Callable[[Value], None], stopped: Callable[[], Num] = lambda: FALSE
    ) -> None:
        value = self.walkable(value)
        if self.only_tie:
            tie, self.only_tie = self.only_tie, None
            body(tie)
            return
        count = self.length(value, walking=True)
        is_short = (
            count.known is not None
            and count.known <= MOST_UNROLLED
            and count.known * self.copies <= MOST_COPIES
        )

        def take(turn: Num) -> None:
            if (item := self._item(value, turn)) is not None:  # None if nothing is ever put into the list
                body(item)

        if is_short or (isinstance(value, Tuple) and not all(isinstance(item, Num) for item in value.items)):
            copies, self.copies = self.copies, self.copies * max(count.known, 1)
            for place in range(count.known):
                self.branch(self.code.negate(stopped()), partial(take, literal(place)))
            self.copies = copies
            return
        if isinstance(value, Span) and self.each_at_once(value, body):
            return
        if is_counted := isinstance(value, Span) and count.lanes == 1:
            self.burn(count)

        def goes_on(turn: Num) -> Num:
            return self.code.both(
                self.compare("lt", turn, self.length(value, True)), self.code.negate(stopped())
            )

        mark = self.code.mark()
        self.loop(goes_on, take, burns=not is_counted)
        self.in_spans += self.code.size_since(mark) * (count.lanes > 1)

    def each_at_once(self, span: Span, body: Callable[[Value], None], lanes: int = LANES) -> bool:
        """Take a vector of items a turn, if each turn only fills in its own item."""
        code = self.code
        if (
            not (self.widens and self.runs == self.mask.lanes == span.count.lanes == 1)
            or span.through
            or span.but
        ):
            return False
        before, mask, mark, seen = self.variables, self.mask, code.mark(), len(self.accesses)
        copies, indices, used = self.copies, set[str](), set[tuple[int, str]]()

        def take(turn: Num) -> None:
            outer, offset = self.variables, code.op("mul nsw", turn, literal(lanes))
            self.variables = dict(outer)
            self.mask = self.compare("lt", code.op("add nsw", offset, code.places(lanes)), span.count)
            row = self.item_of(span, offset)
            row.first, row.index = row.index, code.op("add nsw", row.index, code.places(lanes), INDEX_BITS)
            indices.add(row.index.text)
            first = self.variables = outer | {key: Unusable(REUSED) for key in used}
            self.variables = dict(first)
            body(row)
            changed = {key for key, value in self.variables.items() if value != first.get(key)}
            if any(key[1][0] == "#" for key in changed):
                raise Unsupported("it leaves the loop")
            if changed & outer.keys() - used:
                used.update(changed)
                raise Again
            used.update(changed)
            self.variables, self.mask = outer, mask

        for _ in range(2):  # the second time, a turn cannot see what the one before has assigned
            try:
                self.burn(span.count)
                self.loop(
                    lambda turn: self.compare("lt", code.op("mul nsw", turn, literal(lanes)), span.count),
                    take,
                    False,
                )
                accesses = self.accesses[seen:]
                written = {(each.table, each.name) for each in accesses if each.writes}
                if written and all(
                    each.index in indices for each in accesses if (each.table, each.name) in written
                ):
                    self.variables = before | {key: Unusable(REUSED) for key in used}
                    return True
                is_over = True
            except (Again, Unsupported) as reason:
                is_over = isinstance(reason, Unsupported)
            code.rewind(mark)
            del self.accesses[seen:]
            self.variables, self.mask, self.copies = before, mask, copies
            if is_over:
                break
        return False

    def replace_item(self, value: Value, key: Value, item: Value) -> None:
        def put(growing: Value) -> None:
            pattern = self.pattern_for(self.changeable(growing), item)
            place, valid = self._checked_place(growing, key)
            self.require_single(place)
            self.branch(valid, lambda: self.put(growing, place, item, pattern))

        self.by_option(self.certain(value), put)
