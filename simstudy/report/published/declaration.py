"""The published numbers that a study declares, checked as far as they can be on their own."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Annotated, Any

from pydantic import Field

from simstudy.core.errors import OptionError, suggest, within
from simstudy.core.options import Count, NonNegative, Number, Options
from simstudy.report.grid import flattened

SECTION = "published"


@dataclass(frozen=True, kw_only=True)
class PublishedNumber(Options):
    """One printed number. `where` has the keys of the study that say which scenario it is of."""

    value: Number
    estimator: str
    metric: str
    where: dict[str, Any]
    se: NonNegative | None = None
    replications: Count | None = None
    note: str = ""  # on a known difference

    def check(self) -> None:
        if self.se is None and self.replications is None:
            raise OptionError(
                "se",
                "is missing, and so is replications. Give the paper's standard error or its number"
                " of replications, or se: 0 for an exact number.",
            )


# What a table gives once for all of its rows, or else in a column. Other columns are study keys.
PARTS = [part.name for part in fields(PublishedNumber) if part.name != "where"]
REQUIRED = "value", "estimator", "metric"


@dataclass(frozen=True, kw_only=True)
class Layout(Options):
    """A table as it is written, apart from the parts that its rows share."""

    source: Annotated[str, Field(min_length=1)]
    columns: Annotated[tuple[str, ...], Field(min_length=1)]
    rows: Annotated[tuple[tuple[Any, ...], ...], Field(min_length=1)]
    where: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class PublishedTable:
    """The numbers of one table or figure in a paper, which are judged together."""

    name: str
    source: str
    where: dict[str, Any]  # what all of its numbers share
    numbers: list[PublishedNumber]


def declared_numbers(presentation: Mapping[str, Any]) -> list[PublishedTable]:
    """Return the tables under a study's `published`, or refuse them."""
    entries = presentation.get(SECTION) or {}
    if not isinstance(entries, Mapping) or not all(
        isinstance(entry, Mapping | None) for entry in entries.values()
    ):
        example = "{table_1: {source: …, columns: […], rows: […]}}"
        raise OptionError(SECTION, f"must give each table a name, as in `{SECTION}: {example}`.")
    tables = []
    for name, options in entries.items():
        if options is not None:  # a study that builds on another drops a table with null
            with within(f"{SECTION}.{name}"):
                tables.append(_table(str(name), options))
    return tables


def _table(name: str, options: Mapping[str, Any]) -> PublishedTable:
    known = [*(option.name for option in fields(Layout)), *PARTS]
    for option in options:
        if option not in known:
            raise OptionError(str(option), f"is not an option. {suggest(option, known)}")
    for option in "source", "columns", "rows":
        if option not in options:
            raise OptionError(option, "is missing: a table needs its source, columns and rows.")
    shared = {part: options[part] for part in PARTS if part in options}
    layout = Layout(**{option: options[option] for option in options if option not in shared})
    where = dict(flattened(layout.where))
    given = [*layout.columns, *shared, *where]
    for column in layout.columns:
        if given.count(column) > 1:
            raise OptionError("columns", f"has {column}, which the table gives twice: drop one.")
    for part in REQUIRED:
        if part not in given:
            raise OptionError(part, "is missing: give it in a column, or once for the table.")
    numbers = [
        _number(place, row, layout.columns, shared, where)
        for place, row in enumerate(layout.rows, start=1)
    ]
    return PublishedTable(name, layout.source, where, numbers)


def _number(
    place: int,
    row: tuple[Any, ...],
    columns: tuple[str, ...],
    shared: dict[str, Any],
    where: dict[str, Any],
) -> PublishedNumber:
    """Make a row's number. The row may stop before its last columns, if those are optional."""
    lacking = [name for name in columns[len(row) :] if name in REQUIRED or name not in PARTS]
    if lacking or len(row) > len(columns):
        problem = f"has {len(row)} entries, but the columns are {', '.join(columns)}."
        raise OptionError(row_key(place), f"{problem} Put quotes around text that has a comma.")
    cells = dict(zip(columns, row, strict=False))
    parts = {name: cell for name, cell in cells.items() if name in PARTS}
    parts = {name: cell for name, cell in parts.items() if cell is not None or name in REQUIRED}
    keys = {name: cell for name, cell in cells.items() if name not in PARTS}
    try:
        return PublishedNumber(where=where | keys, **shared, **parts)
    except OptionError as error:
        key = error.key if error.key in shared else f"{row_key(place)}.{error.key}"
        raise OptionError(key, error.problem) from None


def row_key(place: int) -> str:
    """Name a row in a message, counting from 1."""
    return f"rows[{place}]"
