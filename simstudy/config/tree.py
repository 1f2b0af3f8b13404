"""Configs as nested dicts. They are never changed in place, so scenarios can share their parts."""

from collections.abc import Iterator
from functools import reduce
from typing import Any

from simstudy.config.keys import Key
from simstudy.core.describe import TARGET, recipe

Tree = dict[Any, Any]
ABSENT: Any = object()
PRESET = "_preset_"  # stands where a `_target_` would, and names a file of the group
SELECTED = "_selected_"  # stands under `estimator`, and lists the labels that run


def merge(old: Any, new: Any) -> Any:
    """Merge as OmegaConf does, except that a thing which is replaced takes its options with it."""
    if not isinstance(new, dict) or _replaces(old := opened(old), new):
        return new
    if SELECTED in new:
        old = {label: old[label] for label in new[SELECTED] if label in old}
    return old | {name: merge(old.get(name), value) for name, value in new.items()}


def _replaces(old: Tree, new: Tree) -> bool:
    """A preset keeps the options set for a preset, and a function's name those set for a name."""
    if TARGET in new:
        before, after = old.get(TARGET), new[TARGET]
        return not (before is after or (isinstance(before, str) and isinstance(after, str)))
    return not old or (PRESET in new and TARGET in old)


def opened(value: Any) -> Tree:
    """Return a value as the dict that would make it, so that its options can be set."""
    return value if isinstance(value, dict) else recipe(value)


def nest(key: Key, value: Any) -> Any:
    return reduce(lambda inner, name: {name: inner}, reversed(key), value)


def look_up(tree: Any, key: Key) -> Any:
    return reduce(lambda node, name: _options(node).get(name, ABSENT), key, tree)


def without(tree: Any, key: Key) -> Any:
    if key[0] not in (node := _options(tree)):
        return tree
    if key[1:]:
        return node | {key[0]: without(node[key[0]], key[1:])}
    return {name: value for name, value in node.items() if name != key[0]}


def _options(value: Any) -> Tree:
    node = opened(value)
    return recipe(node.get(TARGET)) or node if len(node) == 1 else node


def leaves(value: Any, key: Key = ()) -> Iterator[tuple[Key, Any]]:
    if isinstance(value, dict):
        for name, entry in value.items():
            yield from leaves(entry, (*key, name))
    else:
        yield key, value
