"""The figures and tables that a study declares, checked as far as they can be on their own."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Annotated, Any, ClassVar, Literal, Self, TypeVar

from pydantic import BeforeValidator, Field

from simstudy.core.errors import OptionError, suggest, within
from simstudy.core.options import Count, Number, Options, Whole

Kind = Literal[
    "line", "point", "heatmap", "nested_loop", "bias_variance",
    "histogram", "qq", "box", "scatter", "zip",
]  # fmt: skip
OF_REPLICATIONS = ("histogram", "qq", "box", "scatter", "zip")
# The options that only some kinds can use. A figure with no kind is a line or a point figure.
_KINDS_THAT_USE = {
    "x": ("line", "point", "heatmap", "nested_loop", "bias_variance", "box"),
    "y": ("heatmap",),
    "hue": ("line", "point", "nested_loop", "histogram", "qq", "box"),
    "logx": ("line", "point", "histogram", "box", "scatter"),
    "logy": ("line", "point", "nested_loop", "histogram", "qq", "box", "scatter"),
    "xlim": ("line", "point", "bias_variance", *OF_REPLICATIONS),
    "sharey": ("line", "point", "nested_loop", "bias_variance", *OF_REPLICATIONS),
    "bins": ("histogram",),
    "intervals": ("line", "point", "nested_loop", "qq", "zip"),
    "exact": ("line", "point", "nested_loop"),
    "nominal": ("line", "point", "heatmap", "nested_loop", *OF_REPLICATIONS),
}


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _split(value: object) -> object:
    """Keys that move together may be written as in `grid`, with commas between them."""
    words = _listed(value)
    if not (isinstance(words, list | tuple) and all(isinstance(word, str) for word in words)):
        return words
    return [key.strip() for word in words for key in word.split(",")]


Names = Annotated[tuple[str, ...], BeforeValidator(_listed)]
Keys = Annotated[tuple[str, ...], BeforeValidator(_split)]
Inches = Annotated[Number, Field(ge=1, le=40)]
Limits = tuple[Number | None, Number | None]
Text = str | dict[Literal["tex"], str]


@dataclass(frozen=True, kw_only=True)
class Declaration(Options):
    """What a figure and a table have in common: a choice of scenarios and of estimators."""

    ROLES: ClassVar[tuple[str, ...]]  # the options that name what to lay out
    METRICS: ClassVar[str]  # the option that names the metrics

    where: dict[str, Any] = field(default_factory=dict)
    estimators: Names = ()
    caption: Text | None = None

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> Self:
        known = [option.name for option in fields(cls)]
        for name in options:
            if name not in known:
                raise OptionError(str(name), f"is not an option. {suggest(name, known)}")
        return cls(**options)

    @property
    def chosen_metrics(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(getattr(self, self.METRICS)))

    @property
    def roles(self) -> dict[str, tuple[str, ...]]:
        return {role: getattr(self, role) for role in self.ROLES}

    def check(self) -> None:
        first_role: dict[str, str] = {}
        for role, names in self.roles.items():
            for name in names:
                if name in first_role:
                    raise OptionError(role, f"names {name}, as {first_role[name]} does: drop one.")
                first_role[name] = role


@dataclass(frozen=True, kw_only=True)
class FigureSpec(Declaration):
    """One figure. `Results.plot` describes the options."""

    ROLES = ("x", "y", "hue", "col", "row")
    METRICS = "metric"

    kind: Kind | None = None
    metric: Names = ()
    x: Keys = ()
    y: Keys = ()
    hue: Keys = ()
    col: Keys = ()
    row: Keys = ()
    wrap: Count | None = None
    logx: bool | None = None
    logy: bool | None = None
    xlim: Limits | None = None
    ylim: Limits | None = None
    sharey: bool | None = None
    width: Inches = 6.5
    height: Inches | None = None
    title: Text | None = None
    bins: Annotated[Count, Field(le=1000)] | None = None
    intervals: bool = True
    exact: bool = True
    nominal: bool = True

    def check(self) -> None:
        super().check()
        kind = self.kind or "line"
        unused = [option for option, kinds in _KINDS_THAT_USE.items() if kind not in kinds]
        self.refuse_unused(f"in a {kind} figure", *unused)
        if self.row:
            self.refuse_unused("together with row", "wrap")
        if kind in ("heatmap", "bias_variance", "zip") and self.chosen_metrics[1:]:
            raise OptionError("metric", f"lists several, but a {kind} figure shows one.")
        if kind == "scatter" and len(self.estimators) == 1:
            raise OptionError("estimators", "names one, but a scatter figure compares two or more.")
        for name, limits, log in ("xlim", self.xlim, self.logx), ("ylim", self.ylim, self.logy):
            ends = [end for end in limits or () if end is not None]
            if ends[1:] and ends[0] >= ends[1]:
                raise OptionError(name, "must give the lower limit first, and then a higher one.")
            if log and ends and ends[0] <= 0:
                raise OptionError(name, "must be above zero on a logarithmic axis.")


@dataclass(frozen=True, kw_only=True)
class TableSpec(Declaration):
    """One table. `Results.table` describes the options."""

    ROLES = ("rows", "columns")
    METRICS = "metrics"

    metrics: Names = ()
    rows: Keys = ()
    columns: Keys = ()
    digits: Annotated[Whole, Field(le=15)] | None = None
    errors: bool = True
    bold: bool = True
    notes: bool = True


Spec = TypeVar("Spec", bound=Declaration)


def declared_figures(presentation: Mapping[str, Any]) -> dict[str, FigureSpec]:
    return _declared(presentation, "figures", FigureSpec)


def declared_tables(presentation: Mapping[str, Any]) -> dict[str, TableSpec]:
    tables = _declared(presentation, "tables", TableSpec)
    for name in tables:
        if name.lower() == "all":
            raise OptionError(f"tables.{name}", "names the document of all tables: rename it.")
    return tables


def _declared(presentation: Mapping[str, Any], section: str, kind: type[Spec]) -> dict[str, Spec]:
    entries = presentation.get(section) or {}
    if not isinstance(entries, Mapping):
        raise OptionError(section, f"must give each a name, as in `{section}: {{main: {{…}}}}`.")
    specs: dict[str, Spec] = {}
    for name, options in zip(map(str, entries), entries.values(), strict=True):
        key = f"{section}.{name}"
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,79}", name):
            raise OptionError(key, "names files: use at most 80 of a-z, A-Z, 0-9, _ and -.")
        if name.lower() in map(str.lower, specs):
            raise OptionError(key, "differs from another name in case alone: rename it.")
        if not isinstance(options, Mapping | None):
            example = f"`{section}: {{main: {{{kind.METRICS}: wmse}}}}`"
            raise OptionError(key, f"must be a name with options under it, as in {example}.")
        with within(key):
            specs[name] = kind.of(options or {})
    return specs
