"""Completing a scenario's settings with the presets that they name."""

from functools import cache
from typing import Any

from simstudy.config.interpolation import has_interpolation
from simstudy.config.keys import Key, dotted, group_of
from simstudy.config.library import Library
from simstudy.config.tree import ABSENT, PRESET, SELECTED, Tree, leaves, look_up, opened, without
from simstudy.core.describe import TARGET, name_of
from simstudy.core.errors import OptionError, suggest

# A preset's size gives way to data that have a size of their own.
SIZED_BY: dict[str, list[Key]] = {
    "n": [("x", "path"), ("x", "rows")],
    "p": [("x", "path"), ("x", "rows"), ("x", "covariance")],
    "K": [("theta",), ("V",)],
}
# A DGP that is no preset takes the estimators of the one that it is like, or else of `sparse`.
LIKE = {"NormalMeans": "normal_means", "Treatment": "treatment"}


class Presets:
    """The presets that some settings name. Hydra composes them together, once for each DGP."""

    def __init__(self, library: Library, trees: list[Tree]) -> None:
        named = dict.fromkeys(
            (group, name)
            for key, value in (leaf for tree in trees for leaf in leaves(tree))
            if key and key[-1] in (PRESET, SELECTED) and (group := group_of(key[:-1]))
            for name in (value if key[-1] == SELECTED else [value])
            if group != "dgp" and name in library.files(group)
        )
        self.library, self.interpolates = library, has_interpolation(trees)
        self.slots = {preset: f"p{number}" for number, preset in enumerate(named)}
        self.composed = cache(self._compose)

    def complete(self, tree: Tree) -> Tree:
        dgp = tree.get("dgp", {})
        composed = self.composed(self._checked(("dgp",), dgp.get(PRESET) or _like(dgp)))
        config: Tree = self._filled({}, without(tree, ("estimator",)), (), composed)
        for size, sources in SIZED_BY.items() if PRESET in dgp else ():
            data = (look_up(config["dgp"], source) for source in sources)
            if size not in dgp and any(d is not ABSENT and d is not None for d in data):
                config = without(config, ("dgp", size))
        estimators = self._estimators(tree.get("estimator", {}), composed["estimator"])
        return config | {"estimator": self._filled({}, estimators, ("estimator",), composed)}

    def _compose(self, dgp: str) -> Any:
        others = {f"{group}@presets.{slot}": name for (group, name), slot in self.slots.items()}
        composed = self.library.compose({"dgp": dgp, **others})
        if "estimator" not in composed:
            like = self.library.compose({"dgp": _like(composed["dgp"])})
            composed["estimator"] = like.get("estimator", {})
        self.interpolates |= has_interpolation(composed)
        return composed

    def _estimators(self, given: Tree, defaults: Tree) -> Tree:
        selected = {label: {PRESET: label} for label in given.get(SELECTED, defaults)}
        for label, node in given.items():
            if label == SELECTED:
                continue
            if PRESET in node or TARGET in node:
                selected[label] = node
            elif label in selected:
                selected[label] |= node
            else:
                hint = f"A new estimator needs a {TARGET}. {suggest(label, selected)}"
                if label in self.library.files("estimator"):
                    hint = f"Add it to the list (+estimator={label}), or leave this key out."
                key = dotted(("estimator", label, *list(node)[:1]))
                raise OptionError(key, f"is for {label}, which is not selected. {hint}")
        return selected

    def _filled(self, default: Any, node: Any, place: Key, composed: Tree) -> Any:
        if not isinstance(node, dict):
            return node
        if PRESET in node:
            default = self._preset(place, node[PRESET], composed)
        elif TARGET in node:  # an object is taken apart only if some of its options change
            default = {TARGET: node[TARGET]} | (opened(node[TARGET]) if len(node) > 1 else {})
        default = opened(default)
        return default | {
            name: self._filled(default.get(name), value, (*place, name), composed)
            for name, value in node.items()
            if name not in (PRESET, TARGET)
        }

    def _preset(self, place: Key, name: str, composed: Tree) -> Any:
        if place == ("dgp",):
            return composed["dgp"]
        if slot := self.slots.get((str(group_of(place)), self._checked(place, name))):
            return composed["presets"].get(slot, {})
        return composed["estimator"][name]

    def _checked(self, place: Key, name: str) -> str:
        if (group := group_of(place)) is None:
            raise OptionError(dotted(place), f"needs a function: give it {TARGET}: module.name.")
        if name not in (presets := self.library.files(group)):
            chooser = group if place[-1] == name else dotted(place)
            raise OptionError(chooser, f"has no option {name!r}. {suggest(name, presets)}")
        return name


def _like(dgp: Tree) -> str:
    return LIKE.get(name_of(dgp.get(TARGET)), "sparse")
