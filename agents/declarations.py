"""How a parameter is declared. Validation, sliders, `--set` and the docs' tables all come from this."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Literal, Self, get_args

import pydantic

from itinerant.agents.validation import Checked, unknown_name, validated

type Source = Literal["paper", "calibrated", "chosen"]

LARGE = 1000.0  # bounds every open-ended value, far beyond any use, so that no sum can overflow
UNBOUNDED = 1e12  # the same, for a user's parameter
MAX_AGENTS = 5_000_000
GENERATED_NETWORKS = ("erdos_renyi", "watts_strogatz", "barabasi_albert", "complete")


@dataclass(frozen=True)
class Declaration:
    """All that is known about one parameter."""

    default: Any
    symbol: str
    meaning: str
    source: Source
    equation: str
    group: str
    low: float | None
    high: float | None
    high_included: bool
    slider: tuple[float, float] | None  # the part of the range worth exploring
    live: bool  # can change in mid-run
    personal: bool  # can differ between agents
    choices: tuple[str, ...]
    kind: Any = None

    @property
    def shown_default(self) -> str:
        if self.kind is float:
            return f"{self.default:g}"
        return "none" if self.default == {} else str(self.default).lower()

    @property
    def allowed(self) -> str:
        """The range, in words."""
        if self.choices:
            return "one of " + ", ".join(self.choices)
        if self.kind is bool:
            return "true or false"
        if self.low is None or self.high is None:
            return "a table of parameter names and numbers from 0 to 10"
        top = f"{self.high:.10g}" if self.high_included else f"below {self.high:.10g}"
        return f"{'a whole number' if self.kind is int else 'a number'} from {self.low:.10g} to {top}"


@dataclass(frozen=True)
class Group:
    """Declares parameters that belong together: `Group("Trust")(default, symbol, meaning, ...)`."""

    name: str
    live: bool = True
    personal: bool = False

    def __call__(
        self,
        default: Any,
        symbol: str,
        meaning: str,
        source: Source,
        equation: int | str = "",
        *,
        low: float = 0.0,
        high: float = LARGE,
        below: float | None = None,
        slider: tuple[float, float] | None = None,
        live: bool = True,
        choices: tuple[str, ...] = (),
    ) -> Any:
        numeric = type(default) in (int, float)
        top = high if below is None else below
        if numeric and slider is None:
            slider = (low, top) if top - low <= 2 else (max(low, min(0, 3 * default)), max(3 * default, 0.1))
        declaration = Declaration(
            *(default, symbol, meaning, source, str(equation), self.name),
            low=low if numeric else None,
            high=top if numeric else None,
            high_included=below is None,
            slider=slider,
            live=live and self.live,
            personal=self.personal,
            choices=choices,
        )
        bounds: dict[str, Any] = {"ge": low, "le" if below is None else "lt": top} if numeric else {}
        field = pydantic.Field(default, description=meaning, **bounds)
        field.metadata.append(declaration)
        return field


class Parameters(Checked):
    """A model's settings, checked and frozen."""

    @classmethod
    @cache
    def declared(cls) -> dict[str, Declaration]:
        """Each parameter's declaration, by name."""
        found = {}
        for name, field in cls.model_fields.items():
            declaration = next(item for item in field.metadata if isinstance(item, Declaration))
            options = tuple(option for option in get_args(field.annotation) if isinstance(option, str))
            found[name] = replace(declaration, kind=field.annotation, choices=options or declaration.choices)
        return found

    @classmethod
    def grouped(cls) -> dict[str, dict[str, Declaration]]:
        """The declarations by group, the population's first."""
        groups: dict[str, dict[str, Declaration]] = {}
        for name, declaration in sorted(
            cls.declared().items(), key=lambda item: item[1].group != "Population"
        ):
            groups.setdefault(declaration.group, {})[name] = declaration
        return groups

    @classmethod
    def checked(cls, values: Mapping[str, Any]) -> Self:
        """The defaults overlaid with `values`. Raises a ValueError that names the first bad entry."""
        return validated(cls, values, "parameter", cls.declared())

    def given(self) -> dict[str, Any]:
        """Those that were not left to their defaults."""
        return {name: getattr(self, name) for name in self.model_fields_set}

    def changed(self, values: Mapping[str, Any]) -> Self:
        """A checked copy with `values` in place of the present ones."""
        return self.checked({**self.given(), **values})

    @pydantic.field_validator("heterogeneity", check_fields=False)
    @classmethod
    def _check_heterogeneity(cls, spreads: dict[str, float]) -> dict[str, float]:
        varying = [name for name, d in cls.declared().items() if d.personal and d.low is not None]
        for name, spread in spreads.items():
            if name in cls.declared() and name not in varying:
                raise ValueError(f"heterogeneity: {name} is not a number that can differ between agents.")
            if name not in varying:
                raise unknown_name(name, varying, "heterogeneity parameter")
            if not 0 <= spread <= 10:
                raise ValueError(f"heterogeneity of {name} must be a number from 0 to 10, not {spread}.")
        return spreads


def parameter(
    default: Any,
    *,
    low: float | None = None,
    high: float | None = None,
    meaning: str = "",
    symbol: str = "",
    choices: Sequence[str] = (),
    live: bool = True,
) -> Any:
    """Declare a parameter in an agent, world or model class of your own.

    It can then be given to the model, set, swept and calibrated, and it gets a slider.

    Args:
        default: A number, a truth value, or one of `choices`.
        low: The least that a number may be.
        high: The most that it may be.
        meaning: One sentence, for the page and `itinerant params`.
        symbol: Its letter in your equations.
        choices: The words that it may be.
        live: Whether it may change in mid-run. Give False if only `setup` reads it.

    Examples:
        >>> from itinerant.agents import NetworkAgent
        >>> class Person(NetworkAgent):
        ...     spread: float = parameter(0.1, low=0, high=1, meaning="Chance of catching it.")
    """
    return OwnParameter(default, low, high, meaning, symbol, tuple(choices), live)


@dataclass(frozen=True)
class OwnParameter:
    default: Any
    low: float | None
    high: float | None
    meaning: str
    symbol: str
    choices: tuple[str, ...]
    live: bool

    def as_field(self, kind: Any, group: str, personal: bool) -> tuple[Any, Any]:
        """Its type and its field, for pydantic."""
        default = self.default.item() if hasattr(self.default, "item") else self.default
        choices = self.choices or tuple(each for each in get_args(kind) if isinstance(each, str))
        kind = Literal[choices] if choices else kind or type(default)
        if not choices and not any(kind is each for each in (float, int, bool)):
            raise ValueError("it must be a float, an int, a bool, or text with its choices=[...].")
        if kind is float and type(default) is int:
            default = float(default)
        low = -UNBOUNDED if self.low is None else self.low
        high = UNBOUNDED if self.high is None else self.high
        slider = None
        if type(default) in (int, float):
            reach = max(3 * abs(default), 1)
            slider = (max(low, min(0, default - reach * (default < 0))), min(high, max(reach, low + reach)))
            slider = (low, high) if high - low <= 30 * reach else slider
        declare = Group(group, self.live, personal and not choices)
        return kind, declare(default, self.symbol, self.meaning, "chosen", low=low, high=high, slider=slider)


population = Group("Population", live=False)


def agent_count(default: int, slider: tuple[int, int], source: Source = "paper") -> Any:
    return population(default, "N", "Number of agents.", source, low=1, high=MAX_AGENTS, slider=slider)


def topology(default: str, source: Source = "paper") -> Any:
    meaning = "Who can meet whom: a topology, a named network, a file's path or a NetworkX graph."
    return population(default, "", meaning, source, choices=GENERATED_NETWORKS)


def degree(default: float, source: Source) -> Any:
    meaning = "Mean number of neighbours in a generated network; at most N − 1 counts."
    return population(default, "k_avg", meaning, source, high=MAX_AGENTS, slider=(0, 20))


def rewired_share() -> Any:
    return population(0.3, "", "Share of ties rewired in a Watts-Strogatz network.", "chosen", high=1)
