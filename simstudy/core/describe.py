"""Describing an object: by its name, by the call that makes it, and as plain data."""

import inspect
import reprlib
from collections.abc import Mapping
from dataclasses import MISSING, fields
from functools import partial
from math import isfinite
from pathlib import PurePath
from typing import Any

from simstudy.core.options import Options

TARGET = "_target_"  # the key under which a config names a function or a class
SCALARS = (str, int, float, bool, type(None))
MOST_LISTED = 100


def name_of(thing: Any) -> str:
    """Return the bare name of a function, a class, an object's class or a dotted name."""
    if isinstance(thing, str):
        return thing.rpartition(".")[2]
    thing = thing.func if isinstance(thing, partial) else thing
    return str(getattr(thing, "__name__", type(thing).__name__)).strip("<>")


def recipe(thing: Any) -> dict[str, Any]:
    """Return the `_target_` and the options that make a thing, or nothing if it has none."""
    if isinstance(thing, Options):
        options = {field.name: getattr(thing, field.name) for field in fields(thing) if field.init}
        return {TARGET: type(thing), **options}
    if hasattr(thing, "get_params") and not inspect.isclass(thing):
        return {TARGET: type(thing), **thing.get_params(deep=False)}
    if isinstance(thing, partial) and not thing.args:
        return {TARGET: thing.func, **thing.keywords}
    return {TARGET: thing} if callable(thing) else {}


def describe(thing: Any) -> str:
    """Return the Python call that makes a thing, with the options that are not its defaults."""
    if isinstance(thing, SCALARS):
        return repr(thing)
    if isinstance(thing, Options | partial):
        options = _changed(thing)
        if list(options) == ["method"] and name_of(thing) == "Custom":
            return describe(options["method"])
        listed = ", ".join(f"{name}={describe(value)}" for name, value in options.items())
        return f"{describe(thing.func) if isinstance(thing, partial) else name_of(thing)}({listed})"
    if hasattr(thing, "__qualname__"):
        return f"{getattr(thing, '__module__', '')}.{thing.__name__}".removeprefix("__main__.")
    if isinstance(unpacked(thing), dict | list | str):
        return str(_abridged(as_data(thing)))
    if repr(thing) == object.__repr__(thing):  # which only gives an address
        return name_of(thing)
    return " ".join(repr(thing).split())[:200]


def short_name(thing: Any) -> str:
    """Return a label for a thing: its description, without its module or empty brackets."""
    module = getattr(getattr(thing, "func", thing), "__module__", "")
    text = describe(thing).removeprefix(f"{module}.").removesuffix("()")
    return text.replace("<lambda>", "lambda")


def options_of(options: Options) -> dict[str, Any]:
    """Return the options as plain data, with long lists cut short."""
    values = recipe(options)
    return {name: _abridged(as_data(v)) for name, v in values.items() if not name.startswith("_")}


def as_data(value: Any) -> Any:
    """Return a value as JSON can hold it. An object becomes a `_target_` and its options."""
    value = value if isinstance(value, (*SCALARS, dict, list)) else unpacked(value)
    if isinstance(value, SCALARS):
        return str(value) if isinstance(value, float) and not isfinite(value) else value
    if isinstance(value, list):
        return [as_data(entry) for entry in value]
    if isinstance(value, dict):
        data = {str(name): as_data(entry) for name, entry in value.items()}
        target = {TARGET: data.pop(TARGET)} if TARGET in data else {}
        return (target[TARGET] if isinstance(target.get(TARGET), dict) else target) | data
    made = recipe(value)
    return describe(value) if made.get(TARGET, value) is value else as_data(made)


def unpacked(value: Any) -> Any:
    """Return arrays, ranges, tuples and paths as lists, numbers and text. Other objects stay."""
    if isinstance(value, Mapping):
        return {name: unpacked(entry) for name, entry in value.items()}
    if isinstance(value, list | tuple | range):
        return [unpacked(entry) for entry in value]
    if isinstance(value, PurePath):
        return str(value)
    return value.tolist() if hasattr(value, "tolist") and not inspect.isclass(value) else value


def _changed(thing: "Options | partial[Any]") -> dict[str, Any]:
    if isinstance(thing, partial):
        return thing.keywords
    return {
        field.name: getattr(thing, field.name)
        for field in fields(thing)
        if field.init and not field.name.startswith("_")
        if getattr(thing, field.name)
        != (field.default if field.default_factory is MISSING else field.default_factory())
    }


def _abridged(data: Any) -> Any:
    if isinstance(data, dict):
        return {name: _abridged(entry) for name, entry in data.items()}
    size = sum(len(r) if isinstance(r, list) else 1 for r in data) if isinstance(data, list) else 0
    return data if size <= MOST_LISTED else reprlib.repr(data)
