"""Loading a study, or the settings of a check."""

import re
from collections.abc import Mapping, Sequence
from functools import partial, reduce
from pathlib import Path
from typing import Any

import simstudy
from simstudy.config.assembly import (
    DEFAULT_ESTIMATORS,
    SIZED_BY,
    Point,
    assemble,
    points,
    surviving,
)
from simstudy.config.grammar import as_override, split_override
from simstudy.config.keys import STUDY_KEYS, TARGET, check_top_level, dotted, group_of, split
from simstudy.config.library import BASE_STUDY, CONF, EXPERIMENTS, Library, find_study
from simstudy.config.objects import Builder, takes
from simstudy.config.request import Entry, Request, grid_entries, read_override
from simstudy.config.settings import Setting, Source, name_of
from simstudy.config.sweeps import Axis
from simstudy.config.tree import ABSENT, Tree, assign, for_json, look_up, plain, shared
from simstudy.config.user_modules import Importer
from simstudy.core.errors import OptionError, suggest
from simstudy.engine.study import Scenario, Study

LONGEST_COMMAND = 8000  # characters; the limit of the Windows shell
NOT_SWEPT = {
    "aim": "a study has one aim",
    "plot": "a study has one plot",
    "keep_estimates": "it does not change the numbers",
    "backend": "it does not change the numbers",
    "replications": "give the most that you need, which contains the fewer",
}


def load_study(
    study: str | Path | None = None,
    overrides: Sequence[str] = (),
    values: Mapping[str, Any] | None = None,
) -> Study:
    """A study by name or path, changed by overrides and by Python values, which may be objects."""
    values = values or {}
    named = {*(split_override(override)[1] for override in overrides), *values}
    chooses_dgp = bool(named & {"dgp", f"dgp.{TARGET}"})
    # The default study sweeps p, which data of their own size leave no room for.
    brings_size = named & {f"dgp.{source}" for source in SIZED_BY["dgp", "p"]}
    if study is None and (values.get("grid") or brings_size) and not chooses_dgp:
        study = BASE_STUDY
    file = find_study((BASE_STUDY if chooses_dgp else "default") if study is None else study)
    shipped = file.resolve().parent in (CONF.resolve(), EXPERIMENTS.resolve())
    library = Library(Path() if shipped else file.parent)
    request = Request(library)
    layers = library.study_layers(file)
    for rank, layer in enumerate(layers):
        entries = [Entry(str(name), value) for name, value in layer.entries]
        request.add(entries, Source(rank, layer.folder, is_file=True), layer.place)
    keywords = _keyword_entries(values, library)
    typed = [read_override(override, library) for override in overrides]
    request.add(typed + keywords, Source(len(layers)))
    _check_keys(request)

    builder = Builder(Importer(file.parent, Path()))
    grid = list(points(request, partial(assemble, library=library)))
    scenarios = tuple(_scenario(point, builder, library, point is grid[0]) for point in grid)
    config = _common_config(grid)
    written = _as_overrides(keywords, library)
    start = [] if study is None else [str(study)]
    return Study(
        name=_folder_name(_dgp_name(request) if file.stem == BASE_STUDY else file.stem),
        scenarios=scenarios,
        aim=_aim(config),
        backend=builder.backend(config),
        plot=config.get("plot", True),
        keep_estimates=config.get("keep_estimates"),
        axes=tuple(axis.names for axis in request.axes),
        presentation=request.presentation,
        config=for_json(config | {"grid": dict(map(_grid_entry, request.axes))}),
        arguments=None if written is None else (*start, *overrides, *written),
        folder=next(iter(builder.importer.used), None) if shipped else file.parent.resolve(),
    )


def compose_settings(name: str, overrides: Sequence[str] = ()) -> list[dict[str, Any]]:
    """conf/<name>.yaml with these overrides: one plain dict for each swept combination."""
    library = Library()
    defaults: Tree = {}
    for layer in library.layers(name):
        for key, value in layer.entries:
            defaults = assign(defaults, (*layer.place, key), value)

    def make(settings: list[Setting]) -> Tree:
        config = defaults
        for setting in settings:
            for depth in range(len(setting.key)):
                known = look_up(defaults, setting.key[:depth])
                if isinstance(known, dict) and setting.key[depth] not in known:
                    hint = suggest(setting.key[depth], known)
                    raise OptionError(dotted(setting.key), f"is not a setting of {name}. {hint}")
            if setting.value is ABSENT:
                raise OptionError(dotted(setting.key), "cannot be removed: give it a value.")
            config = assign(config, setting.key, setting.value)
        return config

    request = Request(library)
    request.add([read_override(override, library) for override in overrides], Source(0))
    return [plain(point.config) for point in points(request, make)]


def _keyword_entries(values: Mapping[str, Any], library: Library) -> list[Entry]:
    entries: list[Entry] = []
    for name, value in plain(values).items():
        if name == "grid" and value:
            entries += grid_entries(value, library)
        else:  # in Python a dict of estimators is all of them, as a list is
            exact = name == "estimator" and isinstance(value, dict)
            entries.append(Entry(name, [value] if exact else value))
    return entries


def _as_overrides(entries: list[Entry], library: Library) -> list[str] | None:
    """The same entries for the command line, if they can be written there."""
    try:
        written = [as_override(entry.name, entry.value) for entry in entries]
        if sum(map(len, written)) > LONGEST_COMMAND:
            return None
        return written if [read_override(text, library) for text in written] == entries else None
    except (TypeError, ValueError):
        return None


def _check_keys(request: Request) -> None:
    swept = [key for axis in request.axes for key in axis.keys]
    for key in [*(setting.key for setting in request.settings), *swept]:
        check_top_level(key)
        if key == DEFAULT_ESTIMATORS:
            raise OptionError(dotted(key), "belongs in a preset: choose yours with estimator.")
    for key in swept:
        if key[0] in NOT_SWEPT:
            raise OptionError(dotted(key), f"cannot be swept: {NOT_SWEPT[key[0]]}.")


def _scenario(point: Point, builder: Builder, library: Library, is_first: bool) -> Scenario:
    try:
        return builder.scenario(point.config, point.labels)
    except OptionError as error:
        problem = error.problem
        if "should be a valid" in problem and "list" not in problem and problem.startswith("is ["):
            problem += " To sweep it, leave out the brackets, or in a file put it under grid."
        if re.match(r"is '-?[\d., ]*,[\d., ]*', but", problem):
            problem += " Write numbers as 0.5 and 1000. To sweep in a file, list them under grid."
        if problem.startswith("is not an option"):
            problem += _owners(error.key, library)
        if not is_first:
            place = " ".join(f"{key}={value}" for key, value in point.labels.items())
            problem += f" (In the scenario {place}.)"
        raise OptionError(error.key, problem) from None


def _owners(key: str, library: Library) -> str:
    """A sentence naming the other DGPs, or parts of one, that have this option."""
    place, option = split(key)[:-1], split(key)[-1]
    if place[0] != "dgp" or (group := group_of(place)) is None:
        return ""
    owners = [
        f"{dotted(place)}={name}"
        for name in sorted(library.options(group))
        for layer in library.layers(f"{group}/{name}")
        for part, target in layer.entries
        if part == TARGET and not layer.place
        if takes(getattr(simstudy, str(target).removeprefix("simstudy."), None), option)
    ]
    return f" It belongs to {' or '.join(owners)}." if owners else ""


def _common_config(grid: list[Point]) -> Tree:
    """What all scenarios share. An interpolation that follows the grid stays as it was written."""
    config = reduce(shared, (point.config for point in grid))
    for key, written in grid[0].references.items():
        if look_up(config, key) is ABSENT:
            config = assign(config, key, written)
    return {key: config[key] for key in STUDY_KEYS if key in config}


def _aim(config: Tree) -> str:
    aim = config.get("aim")
    if isinstance(aim, dict | list):
        raise OptionError("aim", "should be text: put it in quotes.")
    return "" if aim is None else str(aim).strip()


def _dgp_name(request: Request) -> str:
    swept = [s for axis in request.axes for row in axis.settings for s in row]
    chosen = [s for s in swept if s.replaces == ("dgp",)] or [
        s for s in surviving(request.settings) if s.replaces == ("dgp",)
    ]
    names = (s.value if isinstance(s.value, str) else name_of(s.value) for s in chosen)
    words = dict.fromkeys(name.rpartition(".")[2] for name in names)
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", "_".join(words)).lower()


def _folder_name(name: str) -> str:
    return re.sub(r'[<>:"/\\|?*\x00-\x1f]', "_", name)[:100].strip(". ") or "study"


def _grid_entry(axis: Axis) -> tuple[str, list[Any]]:
    return ",".join(axis.names), axis.rows if axis.names[1:] else [row[0] for row in axis.rows]
