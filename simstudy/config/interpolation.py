"""Values such as ${dgp.n}, resolved in each scenario after its swept values are in place."""

import re
from functools import reduce
from operator import getitem
from typing import Any

from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from simstudy.config.keys import Key, dotted
from simstudy.config.tree import ABSENT, Tree, leaves, look_up, opened
from simstudy.core.errors import OptionError, suggest

_REFERENCE = re.compile(r"\$\{(\w+(\.[^\W\d]\w*)*)\}")


def has_interpolation(value: Any) -> bool:
    if isinstance(value, dict | list):
        return any(map(has_interpolation, value.values() if isinstance(value, dict) else value))
    return isinstance(value, str) and "${" in value


def resolved(tree: Tree, value: Any, key: Key = ()) -> Any:
    """Return the value, which stands at this key of the tree, with no interpolation left."""
    if not has_interpolation(value):
        return value
    if isinstance(value, dict):
        return {name: resolved(tree, entry, (*key, name)) for name, entry in value.items()}
    # A plain reference is looked up directly: OmegaConf takes milliseconds for each scenario.
    if isinstance(value, str) and (reference := _REFERENCE.fullmatch(value)):
        source = tuple(reference[1].split("."))
        if (found := look_up(tree, source)) is ABSENT:
            near = [dotted((*source[:-1], name)) for name in opened(look_up(tree, source[:-1]))]
            hint = suggest(reference[1], near or [dotted(other) for other, _ in leaves(tree)])
            raise OptionError(dotted(key), f"refers to {reference[1]}, which is not set. {hint}")
        if not has_interpolation(found):
            return found
    try:
        node = reduce(getitem, key, OmegaConf.create(tree, flags={"allow_objects": True}))
        return OmegaConf.to_container(node, resolve=True) if OmegaConf.is_config(node) else node
    except (OmegaConfBaseException, RecursionError) as error:
        problem = str(error).splitlines()[0].rstrip(".")
        raise OptionError(dotted(key), f"is {value}, which does not resolve: {problem}.") from None
