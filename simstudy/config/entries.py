"""Overrides, Python keywords and a file's `grid` in one form: a name, with a value or a sweep."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from hydra.core.override_parser.types import Glob

from simstudy.config.overrides import Sweep, as_override, parse_value, split_override
from simstudy.config.tree import ABSENT
from simstudy.core.describe import TARGET
from simstudy.core.errors import OptionError

Entry = tuple[str, Any]
LONGEST_COMMAND = 8000  # characters; the limit of the Windows shell


def from_override(override: str) -> Entry:
    """Return an override's name and value. A key to remove has the value ABSENT."""
    prefix, name, text = split_override(override)
    if prefix == "~":
        label = f".{text}" if name == "estimator" and text else ""
        return name.removeprefix("grid.") + label, ABSENT
    is_prose = name == "aim" or (name.startswith("labels.") and not text.startswith("{"))
    is_quoted = len(text) > 1 and text[0] == text[-1] and text[0] in "'\""
    if is_prose and not is_quoted:
        return name, text
    return "+estimator" if prefix + name == "+estimator" else name, parse_value(name, text)


def from_keywords(values: Mapping[str, Any]) -> list[Entry]:
    """In Python a dict of estimators is the whole selection, as a list is."""
    return [
        (name, [value] if name == "estimator" and isinstance(value, dict) else value)
        for name, value in with_sweeps(values.items())
    ]


def as_overrides(entries: list[Entry]) -> list[str] | None:
    """Return the same entries for the command line, if they can be written there."""
    try:
        written = [as_override(name, value) for name, value in entries]
        fits = sum(map(len, written)) <= LONGEST_COMMAND
        return written if fits and list(map(from_override, written)) == entries else None
    except (TypeError, ValueError):
        return None


def with_sweeps(entries: Iterable[Entry]) -> Iterator[Entry]:
    """Put its sweeps in the place of `grid`. An empty one stays, to drop the earlier sweeps."""
    for name, value in entries:
        if name.startswith("grid."):
            yield from _sweeps({name.removeprefix("grid."): value})
        elif name != "grid" or value in (None, ABSENT, {}):
            yield name, value
        else:
            yield from _sweeps(value)


def _sweeps(grid: Any, prefix: str = "") -> Iterator[Entry]:
    if not isinstance(grid, dict):
        raise OptionError("grid", "should give each key a list of values, as in dgp.p: [2, 5].")
    for part, given in grid.items():
        name = f"{prefix}{part}"
        if isinstance(given, dict) and given and TARGET not in given:
            yield from _sweeps(given, f"{name}.")
            continue
        values = parse_value(name, given) if type(given) is str else given
        if not isinstance(values, Sweep | Glob):
            values = Sweep(
                values if isinstance(values, list) else [] if values is None else [values]
            )
        yield name, values
