"""A study's scenarios, by the keys that a declaration can name."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from simstudy.core.arrays import Indices
from simstudy.core.errors import OptionError, suggest
from simstudy.report.words import UNSET, spell

MOST_ENTRIES = 100  # of a list, beyond which they have no names of their own
Levels = tuple[list[tuple[Any, ...]], Indices]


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
        arguments: Sequence[str] | None,
    ) -> None:
        self.size = len(settings)
        # What all the scenarios share.
        self.configured = dict(flattened({key: config[key] for key in config if key != "grid"}))
        self.values: dict[str, list[Any]] = {}
        self.axis_of: dict[str, int] = {}  # keys that move together have the same number
        self.axes: list[list[str]] = []  # as they are shown, unless a declaration says otherwise
        swept = dict.fromkeys(key for one in settings for key in one)
        alone = [[key] for key in swept if not any(key in axis for axis in axes)]
        self._levels: dict[tuple[tuple[str, ...], bool], Levels] = {}
        self._labels: dict[tuple[str, str], str] = {}  # of lists, by key and spelling
        for axis in (*axes, *alone):
            rows = config.get("grid", {}).get(",".join(axis), [])
            written = dict(zip(axis, zip(*rows, strict=True) if axis[1:] else [rows], strict=False))
            self.axes.append(
                [
                    self._add(key, [one.get(key, UNSET) for one in settings], written.get(key, ()))
                    for key in axis
                ]
            )
        overrides = dict(word.lstrip("+").split("=", 1) for word in arguments or () if "=" in word)
        for name, value in (overrides | self.configured).items():
            # Without arguments the study was made in Python, where any key may have been held.
            is_held = arguments is None or any(f"{name}.".startswith(f"{o}.") for o in overrides)
            if is_held and name not in self.values:
                entries = value[:MOST_ENTRIES] if isinstance(value, list) else []
                named = {f"{name}[{j}]": entry for j, entry in enumerate(entries, start=1)}
                for key, constant in ({name: value} | named).items():
                    self.values[key], self.axis_of[key] = [constant] * self.size, len(self.axes)

    @property
    def swept(self) -> list[str]:
        return [key for key, axis in self.axis_of.items() if axis < len(self.axes)]

    def scenarios(self, where: Mapping[str, Any]) -> Indices:
        """Return the scenarios in which each key has the value given, or one of a list."""
        kept = np.ones(self.size, dtype=bool)
        for key, wanted in flattened(where):
            if key not in self.values and key not in self.configured:
                raise OptionError("where", f"names {key}, which is not swept. {self.hint(key)}")
            texts = list(map(spell, self.values.get(key) or [self.configured[key]]))
            is_one = spell(wanted) in texts or (key, spell(wanted)) in self._labels
            listed = wanted if isinstance(wanted, list | tuple) and not is_one else [wanted]
            choices = [self._labels.get((key, text), text) for text in map(spell, listed)]
            for choice in choices:
                if choice not in texts:
                    hint = suggest("", texts)
                    raise OptionError(f"where.{key}", f"is {choice}, which no scenario has. {hint}")
            kept &= np.isin(texts, choices)
        if not kept.any():
            raise OptionError("where", "leaves no scenario: drop one of its conditions.")
        return np.flatnonzero(kept)

    def levels(self, keys: tuple[str, ...], rising: bool) -> Levels:
        """Return the keys' distinct values, and each scenario's place among them.

        They are in the study's order or, if they are numbers and that is asked for, rising.
        """
        if (keys, rising) not in self._levels:
            values = list(zip(*(self.values[key] for key in keys), strict=True))
            texts = list(map(spell, values))
            distinct = list(dict(zip(texts, values, strict=True)).items())
            if rising and all(type(level[0]) in (int, float) for _, level in distinct):
                distinct.sort(key=lambda item: item[1][0])
            place = {text: code for code, (text, _) in enumerate(distinct)}
            codes = np.array([place[text] for text in texts])
            self._levels[keys, rising] = [level for _, level in distinct], codes
        return self._levels[keys, rising]

    def hint(self, word: str, others: Iterable[str] = ()) -> str:
        return suggest(word, [*others, *self.swept])

    def _add(self, key: str, values: list[Any], written: Sequence[Any]) -> str:
        """Add a key with its entries. Return the one to show: an entry, if no other varies.

        Results hold a list as a short text, so the entries come from the grid as it was written.
        """
        columns = {key: values}
        texts = list(dict.fromkeys(map(spell, values)))
        lists = {spell(value): value for value in written if isinstance(value, list)}
        if len(lists) == len(texts):
            self._labels |= {(key, full): text for full, text in zip(lists, texts, strict=True)}
            by_text = dict(zip(texts, lists.values(), strict=True))
            for j in range(min(MOST_ENTRIES, *map(len, lists.values()))):
                columns[f"{key}[{j + 1}]"] = [by_text[spell(value)][j] for value in values]
        self.values |= columns
        self.axis_of |= dict.fromkeys(columns, len(self.axes))
        varying = [name for name, column in columns.items() if len(set(map(spell, column))) > 1]
        is_whole = set(map(len, lists.values())) == {len(columns) - 1}
        return varying[1] if is_whole and len(varying) == 2 else key


def flattened(tree: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield each leaf of nested mappings, under its dotted name."""
    for name, value in tree.items():
        if isinstance(value, Mapping):
            yield from flattened(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value
