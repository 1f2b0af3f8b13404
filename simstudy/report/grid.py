"""The shape of a study's grid, and the words for its points."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from simstudy.core.arrays import Indices, Vector

UNSET = "–"  # a swept key that one scenario does not have


def spell(value: object) -> str:
    """A setting, as it is typed on the command line."""
    if value is None:
        return "null"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{value:.12g}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(spell, value))}]"
    return one_line(str(value))


def one_line(text: str) -> str:
    """Users' text with no line breaks and no control codes."""
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())


def spell_row(settings: Mapping[str, Any], keys: Iterable[str]) -> list[str]:
    return [spell(settings[key]) if key in settings else UNSET for key in keys]


def spell_settings(settings: Mapping[str, Any]) -> str:
    return " ".join(f"{key}={spell(value)}" for key, value in settings.items())


def fold_key(key: str) -> str:
    """A long key is broken at its dots, since the values under it are mostly short."""
    return textwrap.fill(key.replace(".", ". "), 14, break_long_words=False).replace(". ", ".")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


@dataclass(frozen=True, eq=False)
class Axis:
    """A swept key, with any others that are zipped with it and not crossed."""

    keys: list[str]
    levels: list[tuple[str, ...]]  # for each level, the value of each key
    codes: Indices  # each scenario's level
    numbers: Vector | None  # the first key's levels, rising, if they are quantities

    @property
    def name(self) -> str:
        return ", ".join(self.keys)

    @property
    def labels(self) -> list[str]:
        return [", ".join(level) for level in self.levels]

    def listing(self, most: int) -> str:
        """The levels or, if there are too many, those at each end."""
        labels = [f"({label})" for label in self.labels] if self.keys[1:] else self.labels
        return ", ".join(labels if len(labels) <= most else [*labels[:4], "…", *labels[-2:]])

    def title(self, code: int) -> str:
        pairs = zip(self.keys, self.levels[code], strict=True)
        return ", ".join(f"{key} = {value}" for key, value in pairs)


def find_axes(settings: Sequence[Mapping[str, Any]], swept: Sequence[str]) -> list[Axis]:
    """The keys that vary. The first is the best to plot along: numeric, with most levels."""
    alone = [_axis_of([key], settings) for key in swept]
    alone.sort(key=lambda axis: (-len(axis.levels), axis.numbers is None))
    axes: list[Axis] = []
    for axis in alone:
        if len(axis.levels) > 1:
            tied = [known for known in axes if not _crossed(known, axis)]
            keys = [key for member in (*tied, axis) for key in member.keys]
            axes = [known for known in axes if known not in tied]
            axes.append(_axis_of(keys, settings) if tied else axis)
    return sorted(axes, key=lambda axis: (axis.numbers is None, -len(axis.levels)))


def loop_order(axes: Sequence[Axis]) -> Indices:
    """The scenarios as nested loops would visit them, with the first axis innermost."""
    return np.lexsort([axis.codes for axis in axes])


def _axis_of(keys: list[str], settings: Sequence[Mapping[str, Any]]) -> Axis:
    texts = [tuple(spell_row(one, keys)) for one in settings]
    leading = {text: one.get(keys[0]) for text, one in zip(texts, settings, strict=True)}
    levels, numbers = list(leading), None
    numeric = keys[0] != "seed" and all(type(value) in (int, float) for value in leading.values())
    if numeric and len({level[0] for level in levels}) == len(levels):
        levels.sort(key=lambda level: float(level[0]))
        numbers = np.array([float(level[0]) for level in levels])
    position = {level: code for code, level in enumerate(levels)}
    return Axis(keys, levels, np.array([position[text] for text in texts]), numbers)


def _crossed(first: Axis, second: Axis) -> bool:
    pairs = set(zip(first.codes, second.codes, strict=True))
    return len(pairs) == len(first.levels) * len(second.levels)
