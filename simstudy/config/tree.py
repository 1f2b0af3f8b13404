"""Configs as nested dicts. They are never changed in place, so scenarios can share their parts."""

import inspect
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import fields
from functools import partial
from math import isfinite
from pathlib import PurePath
from typing import Any

from simstudy.config.keys import TARGET, Key, dotted
from simstudy.core.errors import OptionError
from simstudy.core.options import Options

Tree = dict[Any, Any]
ABSENT: Any = object()
SCALARS = (str, int, float, bool, type(None))


def assign(tree: Tree, key: Key, value: Any, depth: int = 0) -> Tree:
    """A copy with this value, or without the key if the value is ABSENT."""
    name = key[depth]
    if depth + 1 < len(key):
        branch = opened(tree.get(name))
        if branch is None:
            raise OptionError(
                dotted(key), f"cannot be set: {dotted(key[: depth + 1])} has no keys."
            )
        value = assign(branch, key, value, depth + 1)
    if value is ABSENT:
        return {other: entry for other, entry in tree.items() if other != name}
    return {**tree, name: value}


def look_up(tree: Any, key: Key) -> Any:
    for name in key:
        tree = (opened(tree) or {}).get(name, ABSENT)
        if tree is ABSENT:
            break
    return tree


def opened(value: Any) -> Tree | None:
    """The dict that would make this value, if it has options."""
    if isinstance(value, dict) or value is None:
        return value or {}
    if isinstance(value, Options):
        options = {field.name: getattr(value, field.name) for field in fields(value) if field.init}
        return {TARGET: type(value), **options}
    if hasattr(value, "get_params") and not inspect.isclass(value):
        return {TARGET: type(value), **value.get_params(deep=False)}
    return {TARGET: value} if callable(value) else None


def leaves(value: Any, key: Key = ()) -> Iterator[tuple[Key, Any]]:
    if isinstance(value, dict):
        for name, entry in value.items():
            yield from leaves(entry, (*key, name))
    else:
        yield key, value


def identity(value: Any) -> Hashable:
    """Equal only for equal values, and quick for large ones. Valid while the value lives."""
    if isinstance(value, dict):
        return tuple((name, identity(entry)) for name, entry in value.items())
    return (type(value).__name__, value) if isinstance(value, SCALARS) else id(value)


def shared(first: Tree, second: Tree) -> Tree:
    """The entries that two trees agree on."""
    common = {}
    for name, value in first.items():
        other = second.get(name, ABSENT)
        if value is other or (isinstance(value, SCALARS) and identity(value) == identity(other)):
            common[name] = value
        elif isinstance(value, dict) and isinstance(other, dict):
            common[name] = shared(value, other)
    return common


def plain(value: Any) -> Any:
    """Arrays, ranges, tuples and paths as lists, numbers and text. Other objects stay."""
    if isinstance(value, Mapping):
        return {name: plain(entry) for name, entry in value.items()}
    if isinstance(value, list | tuple | range):
        return [plain(entry) for entry in value]
    if isinstance(value, PurePath):
        return str(value)
    return value.tolist() if hasattr(value, "tolist") and not inspect.isclass(value) else value


def for_json(value: Any) -> Any:
    value = value if isinstance(value, dict | list) else plain(value)
    if isinstance(value, dict):
        names = sorted(value, key=lambda name: name != TARGET)
        return {str(name): for_json(value[name]) for name in names}
    if isinstance(value, list):
        return [for_json(entry) for entry in value]
    if isinstance(value, SCALARS):
        return str(value) if isinstance(value, float) and not isfinite(value) else value
    if isinstance(value, partial):
        return for_json({TARGET: value.func, **value.keywords})
    if hasattr(value, "__qualname__"):
        return f"{value.__module__}.{value.__qualname__}"
    options = opened(value) or {TARGET: value}
    return for_json(type(value) if options[TARGET] is value else options)
