"""Loading a study: from its name, overrides and Python values to its scenarios."""

import re
from collections.abc import Mapping, Sequence
from functools import reduce
from pathlib import Path
from typing import Any

from simstudy.config.grid import Grid
from simstudy.config.interpolation import has_interpolation, resolved
from simstudy.config.keys import PRESENTATION, STUDY_KEYS, Key, check_key, dotted, split
from simstudy.config.library import Layer, Library
from simstudy.config.locations import BASE_STUDY, CONF, EXPERIMENTS, find_study
from simstudy.config.objects import Builder, identity
from simstudy.config.overrides import as_override, split_override
from simstudy.config.presets import SIZED_BY, Presets
from simstudy.config.tree import ABSENT, PRESET, Tree, leaves, look_up, opened, without
from simstudy.config.user_modules import Importer
from simstudy.core.describe import TARGET, as_data, name_of, unpacked
from simstudy.core.errors import OptionError, suggest
from simstudy.engine.study import Scenario, Study

LONGEST_COMMAND = 8000  # characters; the limit of the Windows shell
PROSE = ("aim", *PRESENTATION)  # in which ${ may be LaTeX
NOT_SWEPT = ("plot", "backend", "keep_estimates", *PROSE)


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
    grid, layers = Grid(library.files), library.layers()
    keywords = _keyword_entries(values, grid)
    for layer in [*layers, Layer([*map(grid.read, overrides), *keywords], is_file=False)]:
        if layer.overrules:
            _overrule(grid, layer, library)
        grid.add(layer)

    trees = [*grid.trees, *(tree for axis in grid.axes for tree in axis.trees)]
    _check_keys(grid, trees)
    importer = Importer(file.parent, Path(), *(layer.folder for layer in layers))
    presets, builder = Presets(library, trees), Builder(importer, library)
    scenarios: list[Scenario] = []
    dgps: Tree = {}
    common: Tree = {}
    for labels, tree in grid.points():
        dgps[name_of(tree["dgp"].get(PRESET) or tree["dgp"].get(TARGET))] = None
        config = as_written = reduce(_unset, grid.unset, presets.complete(tree))
        if presets.interpolates:
            values_only = {key: config[key] for key in config if key not in PROSE}
            config = config | resolved(values_only, values_only)
        common = _shared(common if scenarios else config, config, as_written)
        scenarios.append(_scenario(builder, config, labels, is_first=not scenarios))

    if isinstance(aim := common.get("aim"), dict | list):
        raise OptionError("aim", "should be text: put it in quotes.")
    shown = {key: common[key] for key in STUDY_KEYS if key in common and key not in PRESENTATION}
    shown["grid"] = {
        ",".join(axis.names): axis.rows if axis.names[1:] else [row[0] for row in axis.rows]
        for axis in grid.axes
    }
    dgp_name = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", "_".join(dgps)).lower()
    name = re.sub(r'[<>:"/\\|?*\x00-\x1f]', "_", dgp_name if file.stem == BASE_STUDY else file.stem)
    written = _as_overrides(keywords, grid)
    start = [] if study is None else [str(study)]
    return Study(
        name=name[:100].strip(". ") or "study",
        scenarios=tuple(scenarios),
        aim="" if aim is None else str(aim).strip(),
        backend=builder.backend(config),
        plot=config.get("plot", True),
        keep_estimates=config.get("keep_estimates"),
        axes=tuple(tuple(axis.names) for axis in grid.axes),
        presentation={key: common[key] for key in PRESENTATION if key in common},
        config=as_data(shown),
        arguments=None if written is None else (*start, *overrides, *written),
        folder=importer.home or (None if shipped else file.parent.resolve()),
    )


def _keyword_entries(values: Mapping[str, Any], grid: Grid) -> list[tuple[str, Any]]:
    entries: list[tuple[str, Any]] = []
    for name, value in values.items():
        if name == "grid" and value:
            entries += grid.sweeps(value)
        else:  # in Python a dict of estimators is all of them, as a list is
            is_selection = name == "estimator" and isinstance(value, dict)
            entries.append((name, [value] if is_selection else value))
    return entries


def _as_overrides(entries: list[tuple[str, Any]], grid: Grid) -> list[str] | None:
    """Return the same entries for the command line, if they can be written there."""
    try:
        written = [as_override(name, value) for name, value in entries]
        fits = sum(map(len, written)) <= LONGEST_COMMAND
        return written if fits and list(map(grid.read, written)) == entries else None
    except (TypeError, ValueError):
        return None


def _overrule(grid: Grid, layer: Layer, library: Library) -> None:
    """Drop the earlier values of the keys that a layer's presets set, as Hydra's order demands."""
    for place, preset in layer.entries:
        key = split(place)
        group = f"estimator@{place}" if place.startswith("estimator.") else place
        for leaf, _ in leaves(look_up(library.compose({group: preset}), key), key):
            grid.trees = [without(tree, leaf) for tree in grid.trees]


def _check_keys(grid: Grid, trees: list[Tree]) -> None:
    for key in [*(key for tree in trees for key, _ in leaves(tree)), *grid.unset]:
        check_key(key)
    for key in (key for axis in grid.axes for key in axis.keys):
        if key[0] == "replications":
            raise OptionError(key[0], "cannot be swept: give the most, which contains the fewer.")
        if key[0] in NOT_SWEPT:
            raise OptionError(dotted(key), "cannot be swept: give one value, or a list in [ ].")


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
