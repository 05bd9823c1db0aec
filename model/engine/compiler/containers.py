"""Makes lists, tuples and dicts, and calls their methods."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from itinerant.model.engine.compiler import library
from itinerant.model.engine.compiler import library_of_containers as spelt
from itinerant.model.engine.compiler.code import FALSE, ZERO, Num
from itinerant.model.engine.compiler.members import Members
from itinerant.model.engine.compiler.values import (
    NONE,
    Const,
    Growing,
    Keyed,
    Tuple,
    Value,
    Walk,
    as_one_of,
    described,
    kind_of,
    plain,
)
from itinerant.model.engine.source import CHANGES, Unsupported

VIEWS = ("keys", "values", "items")


class Containers(Members):
    site: tuple[Any, ...] = ()  # the calls that led here, by which each list is known

    def each_of(self, value: Value, body: Callable[[Value], None]) -> None:
        raise NotImplementedError

    def spelt_out(self, function: Any, *arguments: Value, **named: Value) -> Value:
        return self.call(Const(function), list(arguments), named)

    def sequence_of(self, kind: type, *parts: Value) -> Growing:
        """A new list or tuple with the items of all these."""
        made = self.new_list(self.site, kind)
        for each in parts:
            self.each_of(each, lambda item: self.append(made, item))
        return made

    def derived(self, function: Any, source: Value, *arguments: Value) -> Growing:
        """A new sequence of the same kind as `source`, which `function` fills in."""
        if not (kind := kind_of(source)):
            raise Unsupported(f"it takes {described(source)} for a list or a tuple")
        self.spelt_out(function, source, *arguments, made := self.new_list(self.site))
        made.kind = kind
        return made

    def new_dict(self, kind: type = dict) -> Keyed:
        return Keyed(self.new_list((*self.site, "keys")), self.new_list((*self.site, "values")), kind)

    def _as_key(self, key: Value) -> Value:
        if kind_of(key) is list or isinstance(key, Keyed):
            raise Unsupported("a list or a dict cannot be a key")
        self.matches(key, key)
        return key

    def subscript(self, value: Value, key: Value) -> Value:
        if not isinstance(value := self.certain(value), Keyed):
            return super().subscript(value, key)
        default = [ZERO] * (value.kind is Counter)
        return self.spelt_out(spelt.entry, value.keys, value.values, self._as_key(key), *default)

    def replace_item(self, value: Value, key: Value, item: Value) -> None:
        if not isinstance(value := self.certain(value), Keyed):
            return super().replace_item(value, key, item)
        self.spelt_out(spelt.enter, value.keys, value.values, self._as_key(key), item)
        return None

    def contains(self, items: Value, wanted: Value) -> Num:
        if isinstance(items, Tuple):
            found = FALSE
            for item in items.items:
                found = self.code.either(found, self.matches(wanted, item))
            return found
        self.matches(wanted, wanted)
        return self.spelt_out(library.contains, items, wanted)

    def built_in_method(
        self, subject: Value, name: str, arguments: list[Value], named: dict[str, Value]
    ) -> Value:
        site = self.site

        def of_sequence(items: Value) -> Value:
            self.site = site
            return self._of_sequence(items, name, arguments, named)

        if as_one_of(subject) or isinstance(subject, Tuple):
            return self.by_option(subject, of_sequence)
        if named or (found := self._of_dict(subject, name, arguments)) is None:
            raise _unknown(name, subject)
        return found

    def _of_sequence(self, items: Value, name: str, arguments: list[Value], named: dict[str, Value]) -> Value:
        if name in ("count", "index", "remove") and arguments:
            self.matches(arguments[0], arguments[0])
        if name == "append" and len(arguments) == 1 and not named:
            return self.append(self.changeable(items), arguments[0])
        if name == "copy" and kind_of(items) is list and not arguments and not named:
            return self.sequence_of(list, items)
        if name in (*CHANGES, "count", "index"):
            subject = self.changeable(items) if name in CHANGES else items
            return self.spelt_out(getattr(spelt, name), subject, *arguments, **named)
        raise _unknown(name, items)

    def _of_dict(self, table: Value, name: str, arguments: list[Value]) -> Value:
        match table, name, arguments:
            case Const(thing), "get", [key, *default] if type(thing) is dict and len(default) <= 1:
                return self.look_up(table, key, [*default, NONE][0])[0]
            case Const(thing), _, [] if type(thing) is dict and name in VIEWS:
                return self.view(iter, plain(tuple(getattr(thing, name)())))
            case Keyed(keys, values), "get", [key, *default] if len(default) <= 1:
                return self.spelt_out(spelt.entry, keys, values, self._as_key(key), [*default, NONE][0])
            case Keyed(keys, values), _, [] if name in VIEWS:
                views = self.view(iter, keys), self.view(iter, values)
                return (*views, Walk(zip, views))[VIEWS.index(name)]
            case Keyed(kind=kind), "most_common", _ if kind is Counter:
                return self.spelt_out(spelt.most_common, table, *arguments)
        return None


def _unknown(method: str, subject: Value) -> Unsupported:
    return Unsupported(f"the method {method} of {described(subject)} is not compiled")
