"""The manual's shorthand (dotted keys, presets by name, lists of estimators) as nested dicts."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import reduce
from pathlib import Path
from reprlib import repr as short_repr
from typing import Any

from simstudy.config.keys import PRESENTATION, Key, dotted, holds_object, is_labelled, split
from simstudy.config.tree import PRESET, SELECTED, Tree, merge, nest
from simstudy.config.yaml_file import YesOrNo
from simstudy.core.describe import SCALARS, TARGET, name_of, short_name
from simstudy.core.errors import OptionError

Setting = tuple[Key, Any]
ESTIMATOR, ADDED = ("estimator",), ("+estimator",)


def settings(key: Key, value: Any, folder: Path) -> Iterator[Setting]:
    """Yield the single settings that one entry stands for. A mapping sets each of its keys."""
    if key in (ESTIMATOR, ADDED) and not isinstance(value, dict):
        members = _labelled(ESTIMATOR, value)
        if key == ESTIMATOR:
            yield key, list(members)
        for label, member in members.items():
            if member is not None or key == ADDED:
                yield from settings(
                    (*ESTIMATOR, label), label if member is None else member, folder
                )
    elif key == ("metrics",) and not isinstance(value, dict | None):
        yield from settings(key, _labelled(key, value), folder)
    elif isinstance(value, dict) and (value or len(key) == 1 or holds_object(key)):
        key = ESTIMATOR if key == ADDED else key
        if TARGET in value and key in (ESTIMATOR, ("metrics",)):
            raise OptionError(dotted((*key, TARGET)), f"needs a label: {key[0]}.LABEL.{TARGET}.")
        for name, entry in value.items():
            yield from settings(_child(key, name, entry), entry, folder)
    elif holds_object(key) and isinstance(value, list | int | float | None):
        fix = " To sweep it, put it under grid." if isinstance(value, list) else ""
        problem = f"is {short_repr(value)}, but should be a name, or have a {TARGET}.{fix}"
        raise OptionError(dotted(key), problem)
    else:
        yield key, as_meant(key, value, folder)


def as_tree(given: Iterable[Setting]) -> Tree:
    """Nest the settings. Things are chosen before their options, whatever the order typed."""
    trees = []
    for key, value in sorted(given, key=lambda setting: len(place_of(setting[0]))):
        if key == ESTIMATOR:
            value = {SELECTED: value}
        elif holds_object(key):
            value = {PRESET if isinstance(value, str) else TARGET: value}
        trees.append(nest(key, value))
    return reduce(merge, trees, {})


def place_of(key: Key) -> Key:
    return key[:-1] if key[-1] == TARGET else key


def as_meant(key: Key, value: Any, folder: Path) -> Any:
    """Find a data file from the file that names it, and read a bare yes or no."""
    if key == ("dgp", "x", "path") and isinstance(value, str) and value[:1] not in "~$":
        return str(folder / value)
    if isinstance(value, YesOrNo):
        is_name = key[0] in ("aim", "baseline", *PRESENTATION) or key[:-1] == ("dgp", "x")
        return str(value) if is_name or holds_object(key) else value.lower() in ("yes", "on")
    if isinstance(value, list) and not set(map(type, value)) <= {int, float}:
        return [as_meant(key, entry, folder) for entry in value]
    if isinstance(value, dict):
        return {name: as_meant((*key, name), entry, folder) for name, entry in value.items()}
    return value


def _child(key: Key, name: Any, entry: Any) -> Key:
    if key[0] in PRESENTATION or (len(key) > 1 and not holds_object(key)):
        return (*key, name)  # plain data, such as the inside of an option
    is_label = is_labelled((*key, name)) and not isinstance(entry, (*SCALARS, list))
    return (*key, str(name)) if is_label else (*key, *split(name))


def _labelled(key: Key, value: Any) -> dict[str, Any]:
    """Return names, objects and {label: …} entries by label. A bare name has the value None."""
    if isinstance(value, str):
        value = [name.strip() for name in value.split(",")]
    items = value if isinstance(value, list) else [] if value is None else [value]
    names = Counter(map(name_of, items))
    members: dict[str, Any] = {}
    for item in items:
        if isinstance(item, str):
            item = {item: None}
        elif isinstance(item, (*SCALARS, list)):
            raise OptionError(dotted(key), f"holds {short_repr(item)}, which is not a name.")
        elif not isinstance(item, dict):
            label = name_of(item) if names[name_of(item)] == 1 else short_name(item)
            item = {f"{label}_{len(members) + 1}" if label in members else label: item}
        elif TARGET in item:
            item = {name_of(item[TARGET]): item}
        for label, member in item.items():
            if str(label) in members:
                raise OptionError(dotted(key), f"lists {label} twice: give each its own label.")
            members[str(label)] = member
    return members
