"""Options and other objects in plain data and in words."""

import reprlib
from dataclasses import MISSING, fields
from functools import partial
from pathlib import Path
from typing import Any

from simstudy.core.options import Options


def options_of(options: Options, *, changed_only: bool = False) -> dict[str, Any]:
    values = {
        field.name: getattr(options, field.name)
        for field in fields(options)
        if not (changed_only and field.default is not MISSING)
        or getattr(options, field.name) != field.default
    }
    return {name: _plain(value) for name, value in values.items() if not name.startswith("_")}


def describe(options: Options) -> str:
    """The Python call that makes it."""
    changed = options_of(options, changed_only=True)
    if list(changed) == ["method"]:
        return str(changed["method"])
    return f"{type(options).__name__}({', '.join(f'{k}={v!r}' for k, v in changed.items())})"


def _plain(value: Any) -> Any:
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, Options):
        return {"kind": type(value).__name__, **options_of(value)}
    if isinstance(value, tuple):
        rows = [_plain(entry) for entry in value[:101]]
        size = sum(len(row) if isinstance(row, list) else 1 for row in rows)
        return rows if size <= 100 else reprlib.repr(rows)
    if isinstance(value, partial):
        keywords = ", ".join(f"{name}={_plain(v)!r}" for name, v in value.keywords.items())
        return f"{_plain(value.func)}({keywords})"
    if hasattr(value, "__qualname__"):
        return f"{getattr(value, '__module__', '')}.{value.__name__}".removeprefix("__main__.")
    if repr(value) == object.__repr__(value):  # which only gives an address
        return type(value).__name__
    return str(value) if isinstance(value, Path) else " ".join(repr(value).split())[:200]
