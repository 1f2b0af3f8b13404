"""The one sweep expander: from layers of entries to the config of each point of the grid."""

import hashlib
import json
import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from itertools import product
from pathlib import Path
from typing import Any

from hydra.core.override_parser.types import Glob

from simstudy.config.entries import with_sweeps
from simstudy.config.keys import Key, dotted, group_of, split
from simstudy.config.library import Layer
from simstudy.config.overrides import Sweep, as_text
from simstudy.config.shorthand import (
    ADDED,
    ESTIMATOR,
    Setting,
    as_meant,
    as_tree,
    place_of,
    settings,
)
from simstudy.config.tree import ABSENT, Tree, merge
from simstudy.core.describe import as_data, short_name
from simstudy.core.errors import InputError, OptionError
from simstudy.engine.study import MOST_SCENARIOS

LISTS = (ESTIMATOR, ADDED, ("coefficients",), ("measures",))  # commas here make one list
LONGEST_LABEL = 200


class Axis:
    """One swept key, or several that move together, with a row of values for each step."""

    def __init__(self, names: list[str], rows: list[Any], layer: int, folder: Path) -> None:
        self.names, self.rows, self.layer, self.folder = names, rows, layer, folder
        self.keys = [split(name) for name in names]
        given = [
            [s for key, v in zip(self.keys, row, strict=True) for s in settings(key, v, folder)]
            for row in rows
        ]
        self.trees = [as_tree(row) for row in given]
        self.places = {place_of(key) for row in given for key, _ in row}
        columns = (
            _labels([as_meant(key, row[i], folder) for row in rows])
            for i, key in enumerate(self.keys)
        )
        self.labels = list(zip(*columns, strict=True))

    def without(self, is_gone: Callable[[Key], bool]) -> list["Axis"]:
        """Return what is left, if anything, when a later layer takes over some keys."""
        kept = [i for i, key in enumerate(self.keys) if not is_gone(key)]
        if len(kept) in (0, len(self.keys)):
            return [self] if kept else []
        pairs = zip(self.labels, self.rows, strict=True)
        rows = {tuple(labels[i] for i in kept): [row[i] for i in kept] for labels, row in pairs}
        return [Axis([self.names[i] for i in kept], [*rows.values()], self.layer, self.folder)]


class Grid:
    """The fixed settings of each layer, and the axes that are still swept after the last one."""

    def __init__(self, presets_of: Callable[[str], Iterable[str]] = lambda group: ()) -> None:
        self.presets_of = presets_of  # what a glob chooses from
        self.trees: list[Tree] = []
        self.axes: list[Axis] = []
        self.unset: list[Key] = []

    def add(self, layer: Layer) -> None:
        """Add all that one layer says. It takes over any key that an earlier layer sweeps."""
        fixed: list[Setting] = []
        axes: list[Axis] = []
        for name, value in with_sweeps(layer.entries):
            if isinstance(value, Glob):
                group = group_of(split(name))
                value = Sweep(value.filter(list(self.presets_of(group)) if group else []))
            if isinstance(value, Sweep) and split(name) in LISTS:
                value = _one_list(name, value.values)
            if name == "grid":
                self.axes = []
            elif value is ABSENT:
                fixed.append((split(name), value))
            elif isinstance(value, Sweep) or ("," in name and not name.startswith("labels.")):
                values = value.values if isinstance(value, Sweep) else [value]
                axes.append(self._axis(name, values, layer.folder))
            else:
                fixed += settings(split(name), value, layer.folder)
        _refuse_conflicts(fixed, [key for axis in axes for key in axis.keys], layer.is_file)
        fixed = [(key, value) for key, value in fixed if not self._take_over(key, value)]
        for axis in axes:
            self._insert(axis)
        for axis in self.axes:  # a file's grid wins over the values in that same file
            if not (layer.is_file and axis.layer == len(self.trees)):
                _refuse_overlap(axis, {place_of(key) for key, _ in fixed})
        self.trees.append(as_tree(fixed))

    def every_tree(self) -> list[Tree]:
        return [*self.trees, *(tree for axis in self.axes for tree in axis.trees)]

    def points(self, most: int = MOST_SCENARIOS) -> Iterator[tuple[dict[str, Any], Tree]]:
        """Yield the labels of the swept values and the merged settings, the last axis fastest."""
        _check_size({",".join(axis.names): len(axis.rows) for axis in self.axes}, most)
        for i, axis in enumerate(self.axes):
            _refuse_overlap(axis, {place for later in self.axes[i + 1 :] for place in later.places})
        names = [name for axis in self.axes for name in axis.names]
        depth = {axis: min(len(place_of(key)) for key in axis.keys) for axis in self.axes}
        outer_first = sorted(self.axes, key=depth.__getitem__)
        for position in product(*(range(len(axis.rows)) for axis in self.axes)):
            step = dict(zip(self.axes, position, strict=True))
            swept = [(axis.layer, axis.trees[step[axis]]) for axis in outer_first]
            # A swept DGP or estimator replaces that of earlier layers, and takes the options of
            # later ones. Swept values are then set once more, so that they outlast everything.
            trees = sorted([*swept, *enumerate(self.trees)], key=lambda pair: pair[0]) + swept
            labels = [label for axis in self.axes for label in axis.labels[step[axis]]]
            yield dict(zip(names, labels, strict=True)), reduce(merge, (t for _, t in trees))

    def _axis(self, name: str, values: list[Any], folder: Path) -> Axis:
        names = [part.strip() for part in name.split(",")]
        if not values:
            raise OptionError(name, "has an empty sweep: check its range, glob or list.")
        if names[1:] and not all(isinstance(v, list) and len(v) == len(names) for v in values):
            raise OptionError(name, f"move together, so each entry needs {len(names)} values.")
        _check_size({name: len(values)}, MOST_SCENARIOS)
        axis = Axis(names, values if names[1:] else [[v] for v in values], len(self.trees), folder)
        if row := _repeated(axis.labels):
            raise OptionError(name, f"takes {', '.join(map(str, row))} twice: list it once.")
        return axis

    def _take_over(self, key: Key, value: Any) -> bool:
        """Apply a fixed setting to the axes, and say whether that has dealt with it."""
        names = {k: name for a in self.axes for k, name in zip(a.keys, a.names, strict=True)}
        if value is ABSENT:
            self.axes = _without(self.axes, lambda swept: swept[: len(key)] == key)
            self.unset += [] if key in names else [key]
        elif key == ESTIMATOR:
            self.axes = _without(
                self.axes, lambda swept: swept[:1] == key and swept[1] not in value
            )
        elif key in names:  # it keeps its column in the results, with this one value
            self._insert(self._axis(names[key], [value], Path()))
        return value is ABSENT or key in names

    def _insert(self, axis: Axis) -> None:
        """Put an axis in the place of the first one that it replaces."""
        overlaps = [bool(set(old.keys) & set(axis.keys)) for old in self.axes]
        at = [*overlaps, True].index(True)
        self.axes[at:] = [axis, *_without(self.axes[at:], axis.keys.__contains__)]


def _without(axes: list[Axis], is_gone: Callable[[Key], bool]) -> list[Axis]:
    return [rest for axis in axes for rest in axis.without(is_gone)]


def _repeated(items: Iterable[Any]) -> Any:
    return next((item for item, count in Counter(items).items() if count > 1), None)


def _refuse_conflicts(fixed: list[Setting], swept: list[Key], is_file: bool) -> None:
    keys = [key for key, _ in fixed]
    # A file may give a swept key a value as well, for when its grid is dropped.
    for given in (keys, swept) if is_file else (keys + swept,):
        if place := _repeated(map(place_of, given)):
            raise OptionError(dotted(place), "is given twice: give it once.")
    for gone, key in product([key for key, value in fixed if value is ABSENT], keys + swept):
        if key[:-1][: len(gone)] == gone:
            raise OptionError(dotted(key), f"is for {gone[-1]}, which is not selected after ~.")


def _refuse_overlap(axis: Axis, places: set[Key]) -> None:
    """A swept value that something else overrides would mislabel its results."""
    if both := axis.places & places:
        problem = f"is also set by the sweep of {axis.names[0]}: drop that with ~{axis.names[0]}."
        raise OptionError(dotted(min(both, key=dotted)), problem)


def _one_list(name: str, values: list[Any]) -> list[Any]:
    if not values:
        raise OptionError(name, "matches nothing: `simstudy list` shows the choices.")
    if any(isinstance(value, list) for value in values):
        raise OptionError(name, "cannot be swept: give one list, which every scenario uses.")
    return values


def _check_size(sizes: dict[str, int], most: int) -> None:
    if (count := math.prod(sizes.values())) > most:
        factors = " × ".join(f"{size:,} of {name}" for name, size in sizes.items() if size > 1)
        raise InputError(
            f"The sweep has {count:,} scenarios ({factors}), and over {most:,} cases are too many:"
            " use fewer values, or split the work."
        )


def _labels(values: list[Any]) -> list[Any]:
    """Return the number, text or None that stands for each value in the results."""
    if all(type(v) in (int, float) and abs(v) < 1e15 and v == int(v) for v in values):
        return [int(value) for value in values]  # 1e3 is 1000
    functions = {id(value): _label(value) for value in values if callable(value)}
    if len(set(functions.values())) < len(functions):  # lambdas all have one name
        functions = {at: f"{name}_{i}" for i, (at, name) in enumerate(functions.items(), 1)}
    return [functions.get(id(value)) or _label(value) for value in values]


def _label(value: Any) -> Any:
    if isinstance(value, str | int | float | None) and not isinstance(value, bool):
        return value
    text = as_text(as_data(value)) if isinstance(value, dict | list | bool) else short_name(value)
    if len(text) <= LONGEST_LABEL and "..." not in text:
        return text
    return f"{text[:40]}… #{hashlib.sha256(json.dumps(as_data(value)).encode()).hexdigest()[:8]}"
