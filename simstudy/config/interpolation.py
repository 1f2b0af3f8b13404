"""Values such as ${dgp.n}, resolved in each scenario after its swept values are in place."""

import re
from typing import Any

from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from simstudy.config.keys import Key, dotted
from simstudy.config.tree import ABSENT, Tree, assign, leaves, look_up, opened
from simstudy.core.errors import OptionError, suggest

_REFERENCE = re.compile(r"\$\{(\w+(\.[^\W\d]\w*)*)\}")


def has_interpolation(value: Any) -> bool:
    if isinstance(value, dict | list):
        return any(map(has_interpolation, value.values() if isinstance(value, dict) else value))
    return isinstance(value, str) and "${" in value


def interpolated_keys(tree: Tree) -> list[Key]:
    """The aim is prose, in which ${ may be LaTeX."""
    return [key for key, value in leaves(tree) if key != ("aim",) and has_interpolation(value)]


def resolve(tree: Tree, keys: list[Key]) -> Tree:
    resolved = tree
    for key in keys:
        resolved = assign(resolved, key, _value(tree, key))
    return resolved


def _value(tree: Tree, key: Key) -> Any:
    value = look_up(tree, key)
    if not has_interpolation(value):
        return value
    # A plain reference is looked up directly: OmegaConf takes milliseconds for each scenario.
    if isinstance(value, str) and (reference := _REFERENCE.fullmatch(value)):
        source = tuple(reference[1].split("."))
        found = look_up(tree, source)
        if found is ABSENT:
            near = [dotted((*source[:-1], k)) for k in opened(look_up(tree, source[:-1])) or ()]
            hint = suggest(reference[1], near or [dotted(k) for k, _ in leaves(tree)])
            raise OptionError(dotted(key), f"refers to {reference[1]}, which is not set. {hint}")
        if not has_interpolation(found):
            return found
    try:
        node: Any = OmegaConf.create(assign(tree, ("aim",), ABSENT), flags={"allow_objects": True})
        for name in key:
            node = node[name]
        return OmegaConf.to_container(node, resolve=True) if OmegaConf.is_config(node) else node
    except (OmegaConfBaseException, RecursionError) as error:
        problem = str(error).splitlines()[0].rstrip(".")
        raise OptionError(dotted(key), f"is {value}, which does not resolve: {problem}.") from None
