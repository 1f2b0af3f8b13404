"""From check names and overrides to the cases to run. Whatever is wrong is refused here."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from simstudy.checks import THEOREMS
from simstudy.checks.check import Check
from simstudy.checks.claims import Claim
from simstudy.config.check_settings import swept_settings
from simstudy.config.overrides import split_override
from simstudy.core.errors import InputError, OptionError, suggest

MOST_CASES = 500  # of one check


@dataclass(frozen=True, eq=False)
class Case:
    """One check at one combination of its settings."""

    name: str
    check: Check
    varied: dict[str, Any]  # the settings that differ between the cases of this check
    claims: list[Claim]


def select(names: Sequence[str], overrides: Sequence[str]) -> list[Case]:
    """Return the cases of these checks, or of all. Each takes the overrides that it can use."""
    for name in names:
        if name.lower() not in THEOREMS:
            raise InputError(f"There is no check {name!r}. {suggest(name, THEOREMS)}")
    chosen = list(dict.fromkeys(name.lower() for name in names)) or list(THEOREMS)
    known = {name: _grid(name, [])[0] for name in chosen}
    keys = {override: split_override(override)[1] for override in overrides}
    usable = dict.fromkeys(key for settings in known.values() for key in settings)
    for key in keys.values():
        if key not in usable:
            owner = " or ".join(chosen) if names else "any check"
            meant = f"dgp.{key}" if f"dgp.{key}" in usable else key
            raise OptionError(key, f"is not a setting of {owner}. {suggest(meant, usable)}")
    grids = {name: _grid(name, [o for o in overrides if keys[o] in known[name]]) for name in chosen}
    return [case for name, grid in grids.items() for case in _cases(name, grid)]


def _cases(name: str, grid: list[dict[str, Any]]) -> Iterator[Case]:
    theorem = THEOREMS[name]
    module = import_module(f"simstudy.checks.{theorem.module}")
    kind = getattr(module, theorem.module.title().replace("_", ""))
    varied = [key for key, first in grid[0].items() if any(at[key] != first for at in grid)]
    try:
        checks = [kind(**{_field(key): value for key, value in at.items()}) for at in grid]
        for check, at in zip(checks, grid, strict=True):
            yield Case(name, check, {key: at[key] for key in varied}, list(check.claims()))
        examples = {
            tuple((key, at[key]) for key in varied if not key.startswith("dgp.")): check
            for check, at in zip(checks, grid, strict=True)
        }
        for settings, check in examples.items():
            yield Case(name, check, dict(settings), list(check.example()))
    except OptionError as error:
        key = next((key for key in grid[0] if _field(key) == _field(error.key)), error.key)
        raise InputError(f"check {name}: {key} {error.problem}") from None


def _field(key: str) -> str:
    return key.removeprefix("dgp.").replace(".", "_")


def _grid(name: str, overrides: Sequence[str]) -> list[dict[str, Any]]:
    """Return every combination of a check's settings, by dotted key."""
    return swept_settings(f"verify/{THEOREMS[name].module}", overrides, MOST_CASES)
