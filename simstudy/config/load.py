"""Loading a study: from its name, overrides and Python values to its scenarios."""

import re
from collections.abc import Mapping, Sequence
from functools import reduce
from pathlib import Path
from typing import Any

from simstudy.config.entries import as_overrides, from_keywords, from_override
from simstudy.config.grid import Grid
from simstudy.config.interpolation import has_interpolation, resolved
from simstudy.config.keys import PRESENTATION, STUDY_KEYS, Key, check_key, dotted, split
from simstudy.config.library import Layer, Library
from simstudy.config.locations import BASE_STUDY, CONF, EXPERIMENTS, find_study
from simstudy.config.objects import Builder, identity
from simstudy.config.overrides import is_override, split_override
from simstudy.config.presets import SIZED_BY, completed
from simstudy.config.tree import ABSENT, PRESET, Tree, leaves, look_up, opened, without
from simstudy.config.user_modules import Importer
from simstudy.core.describe import TARGET, as_data, name_of, unpacked
from simstudy.core.errors import InputError, OptionError, suggest
from simstudy.engine.study import Scenario, Study

PROSE = ("aim", *PRESENTATION)  # in which ${ may be LaTeX
NOT_SWEPT = ("plot", "backend", "keep_estimates", *PROSE)


def named_study(words: Sequence[str | Path | None], values: Mapping[str, Any] = {}) -> Study:
    """Load the study that these words describe. Hydra's `+experiment=NAME` is a name too."""
    given = [re.sub(r"^\+*experiments?=", "", w) if isinstance(w, str) else w for w in words]
    overrides = [word for word in given if isinstance(word, str) and is_override(word)]
    names = [word for word in given if word is not None and word not in overrides]
    if len(names) > 1:
        raise InputError(
            f"{str(names[1])!r} is not an override, and only one study can be run at a time. Write"
            " overrides as key=value, with no spaces."
        )
    return load_study(names[0] if names else None, overrides, values)


def load_study(
    study: str | Path | None = None,
    overrides: Sequence[str] = (),
    values: Mapping[str, Any] | None = None,
) -> Study:
    """Load a study by name or path, changed by overrides and by Python values or objects."""
    values = unpacked(values or {})
    named = {*(split_override(override)[1] for override in overrides), *values}
    chooses_dgp = bool(named & {"dgp", f"dgp.{TARGET}"})
    # The default study sweeps p, which data of their own size leave no room for.
    brings_size = named & {f"dgp.{dotted(source)}" for source in SIZED_BY["p"]}
    if study is None and (values.get("grid") or brings_size) and not chooses_dgp:
        study = BASE_STUDY
    file = find_study((BASE_STUDY if chooses_dgp else "default") if study is None else study)
    shipped = file.resolve().parent in (CONF, EXPERIMENTS)

    library = Library(Path() if shipped else file.parent, file)
    layers, keywords = library.layers(), from_keywords(values)
    command_line = Layer([*map(from_override, overrides), *keywords], is_file=False)
    grid = _grid([*layers, command_line], library)
    builder = Builder(Importer(file.parent, Path(), *(layer.folder for layer in layers)), library)
    scenarios, common, dgps = _scenarios(grid, library, builder)

    if isinstance(aim := common.get("aim"), dict | list):
        raise OptionError("aim", "should be text: put it in quotes.")
    shown = {key: common[key] for key in STUDY_KEYS if key in common and key not in PRESENTATION}
    shown["grid"] = {
        ",".join(axis.names): axis.rows if axis.names[1:] else [row[0] for row in axis.rows]
        for axis in grid.axes
    }
    written = as_overrides(keywords)
    start = [] if study is None else [str(study)]
    return Study(
        name=_folder_name(file.stem, dgps),
        scenarios=tuple(scenarios),
        aim="" if aim is None else str(aim).strip(),
        backend=builder.backend(common),
        plot=common.get("plot", True),
        keep_estimates=common.get("keep_estimates"),
        axes=tuple(tuple(axis.names) for axis in grid.axes),
        presentation={key: common[key] for key in PRESENTATION if key in common},
        config=as_data(shown),
        arguments=None if written is None else (*start, *overrides, *written),
        folder=builder.importer.home or (None if shipped else file.parent.resolve()),
    )


def _grid(layers: list[Layer], library: Library) -> Grid:
    grid = Grid(library.files)
    for layer in layers:
        # A preset after `_self_` wins over the earlier values of its keys, as in Hydra.
        for name, preset in layer.entries if layer.overrules else ():
            for key, _ in leaves(library.preset(split(name), preset), split(name)):
                grid.trees = [without(tree, key) for tree in grid.trees]
        grid.add(layer)
    for key in [*(key for tree in grid.every_tree() for key, _ in leaves(tree)), *grid.unset]:
        check_key(key)
    for key in (key for axis in grid.axes for key in axis.keys):
        if key[0] == "replications":
            raise OptionError(key[0], "cannot be swept: give the most, which contains the fewer.")
        if key[0] == "warnings":
            raise OptionError(key[0], "cannot be swept: the summary has a column of that name.")
        if key[0] in NOT_SWEPT:
            raise OptionError(dotted(key), "cannot be swept: give one value, or a list in [ ].")
    return grid


def _scenarios(
    grid: Grid, library: Library, builder: Builder
) -> tuple[list[Scenario], Tree, list[str]]:
    """Return the scenarios, the config that they share, and the name of each one's DGP."""
    scenarios: list[Scenario] = []
    common: Tree = {}
    dgps = []
    interpolates = has_interpolation(grid.every_tree())  # asked once, as a matrix may be large
    for labels, tree in grid.points():
        dgps.append(name_of(tree["dgp"].get(PRESET) or tree["dgp"].get(TARGET)))
        config = as_written = reduce(_unset, grid.unset, completed(tree, library))
        if interpolates or library.interpolates:
            values_only = {key: config[key] for key in config if key not in PROSE}
            config = config | resolved(values_only, values_only)
        common = _shared(common if scenarios else config, config, as_written)
        scenarios.append(_scenario(builder, config, labels, is_first=not scenarios))
    return scenarios, common, dgps


def _folder_name(name: str, dgps: list[str]) -> str:
    if name == BASE_STUDY:
        name = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", "_".join(dict.fromkeys(dgps))).lower()
    return re.sub(r'[<>:"/\\|?*\x00-\x1f]', "_", name)[:100].strip(". ") or "study"


def _unset(config: Tree, key: Key) -> Any:
    if look_up(config, key) is ABSENT:
        state = "selected" if key[:-1] == ("estimator",) else "set"
        hint = suggest(key[-1], map(str, opened(look_up(config, key[:-1]))))
        raise OptionError(dotted(key), f"cannot be removed, since it is not {state}. {hint}")
    return without(config, key)


def _scenario(builder: Builder, config: Tree, labels: Tree, is_first: bool) -> Scenario:
    try:
        return builder.scenario(config, labels)
    except OptionError as error:
        problem, value = error.problem, look_up(config, split(error.key))
        if isinstance(value, list) and value[1:] and error.key != "estimator":
            problem += " If you meant a sweep, drop the brackets, or in a file put it under grid."
        if isinstance(value, str) and re.fullmatch(r"-?[\d. ]*,[\d., ]*", value):
            problem += " Write numbers as 0.5 and 1000. To sweep in a file, list them under grid."
        if not is_first:
            place = " ".join(f"{key}={label}" for key, label in labels.items())
            problem += f" (In the scenario {place}.)"
        raise OptionError(error.key, problem) from None


def _shared(first: Tree, second: Tree, as_written: Any) -> Tree:
    """Return what two configs agree on. An interpolation that follows the grid stays unresolved."""
    common = {}
    for name, value in first.items():
        other, written = second.get(name, ABSENT), opened(as_written).get(name, ABSENT)
        if isinstance(value, dict) and isinstance(other, dict) and value is not other:
            common[name] = _shared(value, other, written)
        elif value is other or identity(value) == identity(other):
            common[name] = value
        elif written is not other and has_interpolation(written):
            common[name] = written
    return common
