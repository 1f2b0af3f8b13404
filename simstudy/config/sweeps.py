"""The axes of a grid."""

import hashlib
import json
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from simstudy.config.grammar import as_text
from simstudy.config.keys import TARGET, Key, holds_object, split
from simstudy.config.settings import Setting, Source, description, expand, located
from simstudy.config.tree import for_json
from simstudy.core.errors import InputError, OptionError
from simstudy.engine.study import MOST_SCENARIOS

LONGEST_LABEL = 200


@dataclass(frozen=True, eq=False)
class Axis:
    """One key and its values, or several keys that move together."""

    names: tuple[str, ...]  # as typed
    rows: list[list[Any]]
    source: Source

    @cached_property
    def keys(self) -> list[Key]:
        return [split(name) for name in self.names]

    @cached_property
    def reshapes(self) -> bool:
        """Whether it changes more than single values."""
        whole = any(holds_object(key) or key[-1] == TARGET for key in self.keys)
        return whole or any(isinstance(value, dict) for row in self.rows for value in row)

    @cached_property
    def settings(self) -> list[list[Setting]]:
        """For each row."""
        return [
            [
                replace(setting, is_swept=True)
                for key, value in zip(self.keys, row, strict=True)
                for setting in expand(key, value, self.source)
            ]
            for row in self.rows
        ]

    @cached_property
    def labels(self) -> list[dict[str, Any]]:
        """For each row, the number, text or None that stands for each value in the results."""
        columns = [
            _labels([located(key, value, self.source) for value in values])
            for key, values in zip(self.keys, zip(*self.rows, strict=True), strict=True)
        ]
        return [dict(zip(self.names, row, strict=True)) for row in zip(*columns, strict=True)]

    def without(self, key: Key) -> Iterator["Axis"]:
        """What is left, if anything, when another source takes over this key."""
        kept = [i for i, own in enumerate(self.keys) if own != key]
        if len(kept) == len(self.keys):
            yield self
        elif kept:
            names = tuple(self.names[i] for i in kept)
            distinct = {
                tuple(labels[name] for name in names): [row[i] for i in kept]
                for row, labels in zip(self.rows, self.labels, strict=True)
            }
            yield replace(self, names=names, rows=list(distinct.values()))


def make_axis(name: str, values: list[Any], source: Source) -> Axis:
    names = tuple(part.strip() for part in name.split(","))
    if not values:
        raise OptionError(name, "has an empty sweep: check its range, glob or list.")
    if len(names) > 1 and not all(isinstance(v, list) and len(v) == len(names) for v in values):
        raise OptionError(name, f"move together, so each entry needs {len(names)} values in [ ].")
    axis = Axis(names, values if len(names) > 1 else [[value] for value in values], source)
    check_size([axis])
    seen = set()
    for labels in axis.labels:
        if (row := tuple(labels.values())) in seen:
            raise OptionError(name, f"takes {', '.join(map(str, row))} twice: list it once.")
        seen.add(row)
    return axis


def check_size(axes: list[Axis]) -> None:
    if (count := math.prod(len(axis.rows) for axis in axes)) > MOST_SCENARIOS:
        sizes = " × ".join(f"{len(axis.rows):,} of {','.join(axis.names)}" for axis in axes)
        raise InputError(
            f"The sweep has {count:,} scenarios ({sizes}), and the limit is {MOST_SCENARIOS:,}:"
            " use fewer values, or split the study."
        )


def _labels(values: list[Any]) -> list[Any]:
    if all(type(v) in (int, float) and abs(v) < 1e15 and v == int(v) for v in values):
        return [int(value) for value in values]  # 1e3 is 1000
    labels = [_label(value) for value in values]
    functions = list(dict.fromkeys(id(value) for value in values if callable(value)))
    if len(functions) > len(
        {label for label, v in zip(labels, values, strict=True) if callable(v)}
    ):
        return [  # lambdas all have one name
            f"{label}_{functions.index(id(value)) + 1}" if callable(value) else label
            for label, value in zip(labels, values, strict=True)
        ]
    return labels


def _label(value: Any) -> Any:
    if isinstance(value, str | int | float | None) and not isinstance(value, bool):
        return value
    try:
        text = as_text(value)
    except TypeError:
        text = as_text(for_json(value)) if isinstance(value, dict | list) else description(value)
    if len(text) <= LONGEST_LABEL and "..." not in text:
        return text
    digest = hashlib.sha256(json.dumps(for_json(value)).encode()).hexdigest()
    return f"{text[:40]}… #{digest[:8]}"
