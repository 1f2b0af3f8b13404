"""Which scenarios each published number speaks of."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from simstudy.config.keys import split
from simstudy.config.overrides import is_override, split_override
from simstudy.core.errors import OptionError, suggest
from simstudy.report.published.declaration import (
    SECTION,
    PublishedNumber,
    PublishedTable,
    row_key,
)
from simstudy.report.vocabulary import Vocabulary, refuse_unknown
from simstudy.report.words import spell


class MatchedNumber(NamedTuple):
    """A published number and the scenarios to compare it with, of which there may be none."""

    table: PublishedTable
    number: PublishedNumber
    scenarios: list[int]
    moved: list[str]  # the overridden keys in which these scenarios depart from the number's


class Matcher:
    """Finds the scenarios of published numbers, and refuses a number that the study cannot have.

    An override may take away a number's scenario or its estimator, and that is no mistake in the
    declaration. A study made of Python objects has no `arguments`, and any key of it may have been
    overridden.
    """

    def __init__(self, vocabulary: Vocabulary, arguments: Sequence[str] | None) -> None:
        self._vocabulary, self._grid = vocabulary, vocabulary.grid
        names = [split_override(word)[1] for word in arguments or () if is_override(word)]
        keys = [split(part) for name in names for part in name.split(",") if part.strip()]
        keys = [key[1:] if key[0] == "grid" else key for key in keys]
        self._overridden = [()] if arguments is None else keys
        self._known: dict[tuple[str, str], frozenset[int]] = {}

    def is_overridden(self, name: str) -> bool:
        """Say whether an override sets this key, something that holds it, or a part of it."""
        key = split(name.partition("[")[0])  # an entry of a list goes with the list
        return any(key[: len(one)] == one[: len(key)] for one in self._overridden)

    def check(self, tables: Sequence[PublishedTable]) -> None:
        """Refuse, before any fit, a number whose metric, estimator or scenario the study lacks."""
        for table in tables:
            with _naming(table, table.name):
                names = [number.metric for number in table.numbers]
                self._vocabulary.check_metrics("metric", names, self._vocabulary.metrics)
        self.matches(tables, despite_overrides=False)

    def matches(
        self, tables: Sequence[PublishedTable], despite_overrides: bool
    ) -> list[MatchedNumber]:
        """Return a match for each number.

        If an override has taken a number's own scenario away, `despite_overrides` matches it on
        its other keys, so that a changed design is held to the printed numbers.
        """
        return [match for table in tables for match in self._of_table(table, despite_overrides)]

    def scenarios(self, key: str, value: Any) -> frozenset[int]:
        """Return the scenarios in which a key has this value."""
        if (known_as := (key, spell(value))) not in self._known:
            try:
                found = self._grid.scenarios({key: value}).tolist()
            except OptionError:
                if not self.is_overridden(key):
                    raise self._lacking(key, value) from None
                found = []
            self._known[known_as] = frozenset(found)
        return self._known[known_as]

    def _lacking(self, key: str, value: Any) -> OptionError:
        grid = self._grid
        if key not in grid.values and key not in grid.configured:
            return OptionError(key, f"is not a key of it. {grid.hint(key)}")
        choices = suggest("", map(spell, grid.values.get(key) or [grid.configured[key]]))
        return OptionError(key, f"is {spell(value)}, which matches no scenario. {choices}")

    def _of_table(self, table: PublishedTable, despite_overrides: bool) -> Iterator[MatchedNumber]:
        first_row: dict[object, int] = {}
        for place, number in enumerate(table.numbers, start=1):
            key = f"{table.name}.{row_key(place)}"
            cell = number.estimator, number.metric, *map(spell, number.where.values())
            if first_row.setdefault(cell, place) != place:
                problem = f"has the scenario, estimator and metric of row {first_row[cell]}"
                raise OptionError(f"{SECTION}.{key}", f"{problem}: drop one of them.")
            with _naming(table, key):
                match = self._match(table, number, despite_overrides)
            yield match

    def _match(
        self, table: PublishedTable, number: PublishedNumber, despite_overrides: bool
    ) -> MatchedNumber:
        vocabulary = self._vocabulary
        if not self.is_overridden("estimator"):
            refuse_unknown("estimator", [number.estimator], vocabulary.estimators)
        found, moved = frozenset(range(self._grid.size)), []
        for key in sorted(number.where, key=self.is_overridden):
            if narrower := found & self.scenarios(key, number.where[key]):
                found = narrower
            elif self.is_overridden(key):
                moved.append(key)
            else:
                raise OptionError(key, "has that value only where the other keys have others.")
        self._refuse_ambiguity(found)
        is_lost = number.estimator not in vocabulary.estimators or (moved and not despite_overrides)
        return MatchedNumber(table, number, [] if is_lost else sorted(found), moved)

    def _refuse_ambiguity(self, found: frozenset[int]) -> None:
        """Refuse scenarios that differ in more than their seed and the overridden keys."""
        for key in self._grid.swept if len(found) > 1 else ():
            values = {spell(self._grid.values[key][scenario]) for scenario in found}
            if len(values) > 1 and key != "seed" and not self.is_overridden(key):
                raise OptionError(key, "is swept, so the number needs one value of it.")


@contextmanager
def _naming(table: PublishedTable, place: str) -> Iterator[None]:
    """Say where in `published` a complaint arose, and how to run the study all the same."""
    try:
        yield
    except OptionError as error:
        way_out = f"To do without this table, add the override '~{SECTION}.{table.name}'."
        problem = f"does not fit the study: {error} {way_out}"
        raise OptionError(f"{SECTION}.{place}", problem) from None
