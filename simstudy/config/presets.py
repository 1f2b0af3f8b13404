"""Completing a scenario's settings with the presets that they name."""

from typing import Any

from simstudy.config.keys import Key, dotted
from simstudy.config.library import Library
from simstudy.config.tree import ABSENT, PRESET, SELECTED, Tree, look_up, opened, without
from simstudy.core.describe import TARGET, name_of
from simstudy.core.errors import OptionError, suggest

# A preset's size gives way to data that have a size of their own.
SIZED_BY: dict[str, list[Key]] = {
    "n": [("x", "path"), ("x", "rows")],
    "p": [("x", "path"), ("x", "rows"), ("x", "covariance")],
    "K": [("theta",), ("V",)],
}
# A DGP that brings no estimators takes those of the preset that it is like, or else of `sparse`.
LIKE = {"NormalMeans": "normal_means", "Treatment": "treatment"}


def completed(tree: Tree, library: Library) -> Tree:
    """Return the settings with each preset's keys in the place of its name. The user's keys win."""
    brought = _brought_by(tree["dgp"], library)
    estimators = _selected(tree.get("estimator", {}), brought, library)
    defaults = {"estimator": {label: brought.get(label) for label in estimators}}
    config: Tree = _filled(defaults, tree | {"estimator": estimators}, (), library)
    for size, sources in SIZED_BY.items():
        data = (look_up(config["dgp"], source) for source in sources)
        is_the_presets = PRESET in tree["dgp"] and size not in tree["dgp"]
        if is_the_presets and any(value is not ABSENT and value is not None for value in data):
            config = without(config, ("dgp", size))
    return config


def _brought_by(dgp: Tree, library: Library) -> Any:
    """Return the estimators that a DGP brings, by label."""
    composed = library.composed(("dgp",), dgp[PRESET]) if PRESET in dgp else {"dgp": dgp}
    if "estimator" not in composed:
        like = LIKE.get(name_of(composed["dgp"].get(TARGET)), "sparse")
        composed = library.composed(("dgp",), like)
    return composed.get("estimator", {})


def _selected(given: Tree, brought: Tree, library: Library) -> Tree:
    """Return the user's settings of each estimator that runs, by label."""
    labels = given.get(SELECTED, brought)
    selected = {label: {} if label in brought else {PRESET: label} for label in labels}
    for label, node in without(given, (SELECTED,)).items():
        if PRESET in node or TARGET in node:
            selected[label] = node
        elif label in selected:
            selected[label] |= node
        else:
            hint = f"A new estimator needs a {TARGET}. {suggest(label, selected)}"
            if label in library.files("estimator"):
                hint = f"Add it to the list (+estimator={label}), or leave this key out."
            key = dotted(("estimator", label, *list(node)[:1]))
            raise OptionError(key, f"is for {label}, which is not selected. {hint}")
    return selected


def _filled(default: Any, node: Any, place: Key, library: Library) -> Any:
    """Return the node laid over its preset, its object or else the default at its place."""
    if not isinstance(node, dict):
        return node
    if PRESET in node:
        default = library.preset(place, node[PRESET])
    elif TARGET in node:  # an object is taken apart only if some of its options change
        default = {TARGET: node[TARGET]} | (opened(node[TARGET]) if len(node) > 1 else {})
    default = opened(default)
    return default | {
        name: _filled(default.get(name), value, (*place, name), library)
        for name, value in node.items()
        if name not in (PRESET, TARGET)
    }
