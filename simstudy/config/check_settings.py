"""The settings of a check, in which a list is a sweep as a comma is."""

from collections.abc import Sequence
from typing import Any

from simstudy.config.entries import from_override
from simstudy.config.grid import Grid
from simstudy.config.interpolation import resolved
from simstudy.config.keys import dotted
from simstudy.config.library import Layer
from simstudy.config.locations import CONF
from simstudy.config.overrides import Sweep
from simstudy.config.tree import ABSENT, PRESET, leaves
from simstudy.config.yaml_file import read_yaml
from simstudy.core.errors import OptionError


def swept_settings(name: str, overrides: Sequence[str], most: int) -> list[dict[str, Any]]:
    """Return conf/<name>.yaml with these overrides: a dict of dotted keys for each combination."""
    grid = Grid()
    defaults = [(dotted(key), value) for key, value in leaves(read_yaml(CONF / f"{name}.yaml"))]
    for entries in (defaults, map(from_override, overrides)):
        grid.add(Layer([(key, _sweep(key, value)) for key, value in entries]))
    trees = (resolved(tree, tree) for _, tree in grid.points(most))
    return [{dotted(k).removesuffix(f".{PRESET}"): v for k, v in leaves(tree)} for tree in trees]


def _sweep(key: str, value: Any) -> Sweep:
    values = value.values if isinstance(value, Sweep) else value
    if value is ABSENT or isinstance(value, dict) or values == []:
        raise OptionError(key, "is empty, or is a mapping: give it a value, or a list of them.")
    return Sweep([*{repr(v): v for v in values}.values()] if isinstance(values, list) else [value])
