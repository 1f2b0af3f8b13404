"""What the user asked for, gathered from files, overrides and keywords: settings and axes."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from simstudy.config.grammar import Sweep, parse_value, split_override
from simstudy.config.keys import TARGET, Key, dotted, group_of, split
from simstudy.config.library import Library
from simstudy.config.presentation import merged, presentation_key, refuse_sweep
from simstudy.config.settings import SELECTION, Setting, Source, expand
from simstudy.config.sweeps import Axis, make_axis
from simstudy.config.tree import ABSENT, Tree, assign, look_up
from simstudy.core.errors import OptionError

LISTS = (SELECTION, ("coefficients",), ("measures",))  # commas here make one list


@dataclass(frozen=True)
class Entry:
    """A key as typed, with a plain value, an object or a `Sweep`."""

    name: str
    value: Any
    adds: bool = False


def read_override(override: str, library: Library) -> Entry:
    prefix, name, text = split_override(override)
    if prefix == "~":
        if name == "estimator" and text:
            return Entry(f"estimator.{text}", ABSENT)
        return Entry(name.removeprefix("grid."), ABSENT)
    is_prose = name == "aim" or (name.startswith("labels.") and not text.startswith("{"))
    if is_prose and not (text[:1] in "'\"" and len(text) > 1 and text[-1] == text[0]):
        return Entry(name, text)
    return Entry(name, _parse(name, text, library), adds=prefix == "+")


def grid_entries(grid: Any, library: Library, prefix: str = "") -> Iterator[Entry]:
    if not isinstance(grid, dict):
        raise OptionError("grid", "should give each key a list of values, as in dgp.p: [20, 50].")
    for part, values in grid.items():
        name = f"{prefix}{part}"
        if isinstance(values, dict) and values and TARGET not in values:
            yield from grid_entries(values, library, f"{name}.")
            continue
        if isinstance(values, str):
            values = _parse(name, values, library)
        if not isinstance(values, Sweep):
            values = Sweep(
                values if isinstance(values, list) else [] if values is None else [values]
            )
        yield Entry(name, values)


def _parse(name: str, text: str, library: Library) -> Any:
    group = group_of(split(name))
    return parse_value(name, text, sorted(library.options(group)) if group else [])


@dataclass
class Request:
    library: Library
    settings: list[Setting] = field(default_factory=list)
    axes: list[Axis] = field(default_factory=list)
    presentation: Tree = field(default_factory=dict)

    def add(self, entries: Iterable[Entry], source: Source, place: Key = ()) -> None:
        """All that one source says. It takes over any key that an earlier one sweeps."""
        settings: list[Setting] = []
        axes: list[Axis] = []
        for entry in self._with_grid_opened(entries):
            if shown := presentation_key(entry.name):
                if isinstance(entry.value, Sweep):
                    raise refuse_sweep(entry.name)
                value = merged(look_up(self.presentation, shown), entry.value)
                self.presentation = assign(self.presentation, shown, value)
                continue
            key, value = (*place, *split(entry.name)), entry.value
            if isinstance(value, Sweep) and key in LISTS:
                value = _one_list(entry.name, value)
            if "," in entry.name and not isinstance(value, Sweep):
                value = Sweep([value])
            if isinstance(value, Sweep):
                axes.append(make_axis(entry.name, value.values, source))
            else:
                settings.extend(expand(key, value, source, entry.adds))
        swept = [key for axis in axes for key in axis.keys]
        fixed = [setting.key for setting in settings if not setting.adds]
        for keys in (fixed, swept) if source.is_file else (fixed + swept,):
            _refuse_repeats(keys)  # a file may give a swept key a value, for when its grid is off
        for setting in settings:
            self._take_over(setting)
        for axis in axes:
            self._insert(axis)

    def refuse_overlaps(self) -> None:
        """A swept value that something else overrides would mislabel its results."""
        swept: dict[Key, Axis] = {}
        for axis in self.axes:
            for place in {s.replaces or s.key for row in axis.settings for s in row}:
                if swept.setdefault(place, axis) is not axis:
                    raise _overlap(place, swept[place])
        for setting in self.settings:  # a file's grid wins over the values in that same file
            owner = swept.get(place := setting.replaces or setting.key)
            if owner and (setting.rank >= owner.source.rank + owner.source.is_file):
                raise _overlap(place, owner)

    def _with_grid_opened(self, entries: Iterable[Entry]) -> Iterator[Entry]:
        for entry in entries:
            if entry.name.startswith("grid."):
                yield from grid_entries({entry.name[5:]: entry.value}, self.library)
            elif entry.name != "grid":
                yield entry
            elif any(entry.value is nothing for nothing in (None, ABSENT)) or entry.value == {}:
                self.axes = []
            else:
                yield from grid_entries(entry.value, self.library)

    def _take_over(self, setting: Setting) -> None:
        """A key that the grid sweeps keeps its column in the results, with this one value."""
        names = {key: name for a in self.axes for key, name in zip(a.keys, a.names, strict=True)}
        for key in filter(setting.removes, names):
            self.axes = [rest for old in self.axes for rest in old.without(key)]
        if setting.key not in names:
            self.settings.append(setting)
        elif setting.value is not ABSENT:
            self._insert(make_axis(names[setting.key], [setting.value], Source(setting.rank)))

    def _insert(self, axis: Axis) -> None:
        """In the place of the first axis that it replaces."""
        overlaps = [bool(set(old.keys) & set(axis.keys)) for old in self.axes]
        position = overlaps.index(True) if any(overlaps) else len(overlaps)
        later = self.axes[position:]
        for key in axis.keys:
            later = [rest for old in later for rest in old.without(key)]
        self.axes = [*self.axes[:position], axis, *later]


def _overlap(place: Key, axis: Axis) -> OptionError:
    name = axis.names[0]
    return OptionError(
        dotted(place), f"is also set by the sweep of {name}: drop that with ~{name}."
    )


def _one_list(name: str, sweep: Sweep) -> list[Any]:
    if not sweep.values:
        raise OptionError(name, "matches nothing: `simstudy list` shows the choices.")
    if any(isinstance(value, list) for value in sweep.values):
        raise OptionError(name, "cannot be swept: give one list, which every scenario uses.")
    return sweep.values


def _refuse_repeats(keys: list[Key]) -> None:
    seen = set()
    for key in keys:
        if key in seen:
            raise OptionError(dotted(key), "is given twice: give it once.")
        seen.add(key)
