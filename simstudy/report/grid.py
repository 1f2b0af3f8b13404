"""A study's scenarios, by the keys that a declaration can name."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from simstudy.core.arrays import Indices
from simstudy.core.errors import OptionError, suggest
from simstudy.report.words import UNSET, spell

MOST_ENTRIES = 100  # of a list, beyond which they have no names of their own


class StudyGrid:
    """Each key's value in each scenario, and the keys that move together.

    Entry j of a key whose values are lists is a key too, `key[j]`. So is a key that an override
    holds at one value, so that a declaration outlasts a run of part of its grid.
    """

    def __init__(
        self,
        settings: Sequence[Mapping[str, Any]],
        axes: Sequence[Sequence[str]],
        config: Mapping[str, Any],
        arguments: Iterable[str] | None,
    ) -> None:
        self.size = len(settings)
        self.configured = dict(flattened(config))
        self.values: dict[str, list[Any]] = {}
        self.axis_of: dict[str, int] = {}  # keys that move together have the same number
        self.axes: list[list[str]] = []  # as they are shown, unless a declaration says otherwise
        swept = dict.fromkeys(key for one in settings for key in one)
        alone = [[key] for key in swept if not any(key in axis for axis in axes)]
        for axis in (*axes, *alone):
            columns = {key: [one.get(key, UNSET) for one in settings] for key in axis}
            self.axes.append([self._add(key, values) for key, values in columns.items()])
        for word in arguments or ():
            name, is_override, text = word.lstrip("+").partition("=")
            if is_override and name not in self.values:
                self._add(name, [self.configured.get(name, text)] * self.size)

    def scenarios(self, where: Mapping[str, Any]) -> Indices:
        """Return the scenarios in which each key has the value given, or one of a list."""
        kept = np.ones(self.size, dtype=bool)
        for key, wanted in flattened(where):
            if key not in self.values:
                raise OptionError("where", f"names {key}, which is not swept. {self.hint(key)}")
            texts = list(map(spell, self.values[key]))
            is_choice = isinstance(wanted, list | tuple) and spell(wanted) not in texts
            choices = list(map(spell, wanted if is_choice else [wanted]))
            for choice in choices:
                if choice not in texts:
                    hint = suggest("", texts)
                    raise OptionError(f"where.{key}", f"is {choice}, which no scenario has. {hint}")
            kept &= np.isin(texts, choices)
        if not kept.any():
            raise OptionError("where", "leaves no scenario: drop one of its conditions.")
        return np.flatnonzero(kept)

    def hint(self, word: str, others: Iterable[str] = ()) -> str:
        swept = [key for key, axis in self.axis_of.items() if axis < len(self.axes)]
        return suggest(word, [*others, *swept])

    def _add(self, key: str, values: list[Any]) -> str:
        """Add a key with its entries. Return the one to show: an entry, if no other varies."""
        columns = {key: values}
        if all(isinstance(value, list | tuple) for value in values):
            lengths = set(map(len, values))
            if len(lengths) == 1 and max(lengths) <= MOST_ENTRIES:
                entries = enumerate(zip(*values, strict=True), start=1)
                columns |= {f"{key}[{j}]": list(entry) for j, entry in entries}
        self.values |= columns
        self.axis_of |= dict.fromkeys(columns, len(self.axes))
        varying = [name for name, column in columns.items() if len(set(map(spell, column))) > 1]
        return varying[1] if len(varying) == 2 else key


def flattened(tree: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield each leaf of nested mappings, under its dotted name."""
    for name, value in tree.items():
        if isinstance(value, Mapping):
            yield from flattened(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value
