"""The shape of a study's grid, and the words for its points."""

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
    return key.replace(".", ".\n") if len(key) > 12 else key


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


@dataclass(frozen=True, eq=False)
class Axis:
    """A swept key, with any others that move in step with it."""

    keys: list[str]
    levels: list[list[str]]  # for each level, the value of each key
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
    alone = [_axis_of(key, settings) for key in swept]
    alone.sort(key=lambda axis: (-len(axis.levels), axis.numbers is None))
    axes: list[Axis] = []
    for axis in alone:
        if len(axis.levels) == 1:
            continue
        leader = next((known for known in axes if _determines(known, axis)), None)
        if leader is None:
            axes.append(axis)
            continue
        leader.keys.extend(axis.keys)
        for own, other in set(zip(leader.codes, axis.codes, strict=True)):
            leader.levels[own].extend(axis.levels[other])
    return sorted(axes, key=lambda axis: axis.numbers is None)


def loop_order(axes: Sequence[Axis]) -> Indices:
    """The scenarios as nested loops would visit them, with the first axis innermost."""
    return np.lexsort([axis.codes for axis in axes])


def _axis_of(key: str, settings: Sequence[Mapping[str, Any]]) -> Axis:
    texts = [spell_row(one, [key])[0] for one in settings]
    values = {text: one.get(key) for text, one in zip(texts, settings, strict=True)}
    levels, numbers = list(values), None
    if key != "seed" and all(type(value) in (int, float) for value in values.values()):
        levels.sort(key=float)
        numbers = np.array([float(level) for level in levels])
    position = {level: code for code, level in enumerate(levels)}
    codes = np.array([position[text] for text in texts])
    return Axis([key], [[level] for level in levels], codes, numbers)


def _determines(first: Axis, second: Axis) -> bool:
    return len(set(zip(first.codes, second.codes, strict=True))) == len(first.levels)
