"""From a request to one plain config for each scenario."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

from simstudy.config.interpolation import has_interpolation, interpolated_keys, resolve
from simstudy.config.keys import TARGET, Key, dotted, group_of, split
from simstudy.config.library import Library
from simstudy.config.request import Request
from simstudy.config.settings import SELECTION, Setting, Source, expand, name_of
from simstudy.config.sweeps import check_size
from simstudy.config.tree import ABSENT, Tree, assign, look_up, opened
from simstudy.core.errors import OptionError, suggest

DEFAULT_ESTIMATORS = ("dgp", "estimators")
# A preset's size gives way to data that have a size of their own.
SIZED_BY = {
    ("dgp", "n"): ("x.path", "x.rows"),
    ("dgp", "p"): ("x.path", "x.rows", "x.covariance"),
    ("dgp", "K"): ("theta", "V"),
}


@dataclass(frozen=True)
class Point:
    labels: dict[str, Any]  # of the swept values
    config: Tree
    references: dict[Key, Any]  # the interpolations in it, as they were written


def points(request: Request, make: Callable[[list[Setting]], Tree]) -> Iterator[Point]:
    """`make` runs once for each combination of groups. Single values go into copies."""
    axes = request.axes
    check_size(axes)
    request.refuse_overlaps()
    interpolates = any(has_interpolation(axis.rows) for axis in axes)
    templates: dict[tuple[int, ...], tuple[Tree, list[Key]]] = {}
    for position in product(*(range(len(axis.rows)) for axis in axes)):
        chosen = list(zip(axes, position, strict=True))
        shape = tuple(row for axis, row in chosen if axis.reshapes)
        if shape not in templates:
            swept = [setting for axis, row in chosen for setting in axis.settings[row]]
            template = make(request.settings + swept)
            templates[shape] = template, interpolated_keys(template)
        config, references = templates[shape]
        labels: dict[str, Any] = {}
        for axis, row in chosen:
            labels |= axis.labels[row]
            for setting in () if axis.reshapes else axis.settings[row]:
                config = assign(config, setting.key, setting.value)
        references = interpolated_keys(config) if interpolates else references
        written = {key: look_up(config, key) for key in references}
        yield Point(labels, resolve(config, references), written)


def assemble(settings: list[Setting], library: Library) -> Tree:
    """Groups are chosen first, and then their options set, whatever order they were typed in."""
    settings = surviving(settings)
    config: Tree = {}
    for setting in _choices_first([s for s in settings if not s.is_inside(SELECTION)]):
        config = _apply(config, setting, library)
    config = _with_sizes_given_way(config, {setting.key for setting in settings})
    return _with_estimators(config, [s for s in settings if s.is_inside(SELECTION)], library)


def surviving(settings: list[Setting]) -> list[Setting]:
    """Without those that belong to something which a later source replaced or left out."""
    kept: list[Setting] = []
    for new in sorted(settings, key=lambda s: (s.rank, len(s.replaces or s.key), s.adds)):
        if place := new.replaces:
            old = [s for s in kept if s.replaces == place]
            stale = [s for s in kept if s.rank < new.rank and s.is_inside(place) and not s.is_swept]
            gone = old if _keeps_options(new, old) else old + stale
            kept = [s for s in kept if s not in gone]
        elif new.key == SELECTION:
            kept = [s for s in kept if not new.removes(s.key)]
        kept.append(new)
    return kept


def _keeps_options(new: Setting, old: list[Setting]) -> bool:
    """A preset in the place of a preset does, and so does a `_target_` in the place of one."""
    if new.key[-1] == TARGET:
        return any(setting.key == new.key for setting in old)
    return all(setting.names_option for setting in (new, *old))


def _choices_first(settings: list[Setting]) -> list[Setting]:
    return sorted(settings, key=lambda setting: len(setting.replaces or ()) or float("inf"))


def _apply(config: Tree, setting: Setting, library: Library) -> Tree:
    key, value = setting.key, setting.value
    if setting.names_option:
        return _with_option(config, key, value, library)
    if setting.replaces and key[-1] == TARGET:
        return assign(config, key[:-1], {TARGET: value})
    if value is ABSENT and look_up(config, key) is ABSENT:
        hint = suggest(key[-1], map(str, opened(look_up(config, key[:-1])) or ()))
        raise OptionError(dotted(key), f"cannot be removed, since it is not set. {hint}")
    return assign(config, key, value)


def _with_option(config: Tree, place: Key, name: str, library: Library) -> Tree:
    if (group := group_of(place)) is None:
        raise OptionError(dotted(place), f"needs a function: give it {TARGET}: module.function.")
    if name not in (options := library.options(group)):
        chooser = group if place[-1] == name else dotted(place)
        raise OptionError(chooser, f"has no option {name!r}. {suggest(name, sorted(options))}")
    config = assign(config, place, {})
    for layer in library.layers(f"{group}/{name}"):
        for part, value in layer.entries:
            key = (*place, *layer.place, *split(part))
            for setting in expand(key, value, Source(0, layer.folder)):
                if setting.names_option:
                    config = _with_option(config, setting.key, setting.value, library)
                else:
                    config = assign(config, setting.key, setting.value)
    return config


def _with_sizes_given_way(config: Tree, given: set[Key]) -> Tree:
    if isinstance(config.get("dgp"), dict) and look_up(config, DEFAULT_ESTIMATORS) is not ABSENT:
        for size, sources in SIZED_BY.items():
            data = [look_up(config["dgp"], split(source)) for source in sources]
            if size not in given and any(d is not ABSENT and d is not None for d in data):
                config = assign(config, size, ABSENT)
    return config


def _with_estimators(config: Tree, settings: list[Setting], library: Library) -> Tree:
    config, labels = _default_estimators(config, library)
    defined = [s.key[1] for s in settings if s.replaces]
    for setting in settings:
        if setting.key == SELECTION:
            labels = [*labels, *setting.value] if setting.adds else setting.value
        elif setting.replaces:
            labels = [*labels, setting.key[1]]
    config = assign(config, SELECTION, {label: {} for label in labels})
    for label in config["estimator"]:
        if label not in defined:
            config = _with_option(config, (*SELECTION, label), label, library)
    removals = {s.key[1]: s for s in settings if len(s.key) == 2 and s.value is ABSENT}
    for setting in _choices_first([s for s in settings if s.key != SELECTION]):
        removal = removals.get(setting.key[1], setting)
        if setting is removal or setting.rank >= removal.rank:
            if setting.key[1] not in config["estimator"]:
                raise _not_selected(setting, list(config["estimator"]), library)
            config = _apply(config, setting, library)
    return config


def _default_estimators(config: Tree, library: Library) -> tuple[Tree, list[str]]:
    """Those of the preset. A DGP from elsewhere takes those of the preset that it is like."""
    if isinstance(config.get("dgp"), dict) and "estimators" in config["dgp"]:
        (selection, *_) = expand(SELECTION, config["dgp"]["estimators"], Source(0))
        return assign(config, DEFAULT_ESTIMATORS, ABSENT), selection.value
    target = look_up(config, ("dgp", TARGET))
    means = (target if isinstance(target, str) else name_of(target)).endswith("NormalMeans")
    like = _with_option({}, ("dgp",), "normal_means" if means else "sparse", library)
    return config, look_up(like, DEFAULT_ESTIMATORS)


def _not_selected(setting: Setting, labels: list[str], library: Library) -> OptionError:
    label = setting.key[1]
    if label in library.options("estimator"):
        hint = f"Put it in the estimator list (+estimator={label}), or leave this key out."
    else:
        hint = f"A new estimator needs a {TARGET}. {suggest(label, labels)}"
    return OptionError(dotted(setting.key), f"is for {label}, which is not selected. {hint}")
