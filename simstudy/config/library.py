"""Where studies and group options are found, and the files that Hydra composes each one from."""

import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePath
from typing import Any

# `hydra.compose` would take over the process's one Hydra, and spend 60 ms on Hydra's own settings.
from hydra._internal.config_repository import ConfigRepository
from hydra._internal.defaults_list import create_defaults_list
from hydra.core.object_type import ObjectType
from hydra.errors import HydraException, MissingConfigException
from hydra.plugins.config_source import ConfigResult
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

import simstudy
from simstudy.config.keys import GROUPS, Key
from simstudy.config.yaml_file import opening_comments, read_yaml
from simstudy.core.errors import InputError, suggest

_PACKAGE = Path(simstudy.__file__).parent
_HOME = _PACKAGE if (_PACKAGE / "conf").is_dir() else _PACKAGE.parent  # a wheel, or a checkout
CONF, EXPERIMENTS = _HOME / "conf", _HOME / "experiments"
BASE_STUDY = "base_study"
_ROOT, _STUDY = "_root_", "_study_"


def yaml_files(folder: Path) -> dict[str, Path]:
    files = sorted(folder.glob("[!.]*"), reverse=True)  # .yaml comes last, and wins over .yml
    found = {file.stem: file for file in files if file.suffix.lower() in (".yaml", ".yml")}
    return dict(sorted(found.items()))


def studies() -> dict[str, Path]:
    """By name. One in ./experiments hides a shipped one."""
    return yaml_files(EXPERIMENTS) | yaml_files(Path("experiments"))


def find_study(study: str | Path) -> Path:
    if not isinstance(study, str | PurePath):
        raise InputError("A study is a name or a path. Give objects by keyword, as in dgp=….")
    path = Path(os.path.expanduser(study))  # noqa: PTH111  (Path's own raises for an unknown ~user)
    if str(study) == BASE_STUDY:
        return CONF / f"{BASE_STUDY}.yaml"
    beside = yaml_files(path.parent)
    named = beside | studies() if path.name == str(study) else beside
    if path.is_file() and (path.suffix or path.name not in named):
        return path
    name = path.stem if path.suffix.lower() in (".yaml", ".yml") else path.name
    if name not in named:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Give the name or the YAML file of its study.")
        if name != path.name:
            hint = suggest(path.name, (file.name for file in beside.values())) if beside else ""
            problem = f"There is no study file {path.absolute()}."
            raise InputError(
                f"{problem} {hint or 'Check the path, or write one: `simstudy new NAME`.'}"
            )
        hint = suggest(name, named) if named else "Give a name, or the path of a YAML file."
        raise InputError(f"There is no study {str(study)!r}. {hint}")
    return named[name]


@dataclass(frozen=True)
class Layer:
    """One file's share of a composed config."""

    place: Key
    entries: list[tuple[Any, Any]]
    folder: Path  # that paths in it are relative to


class Library(ConfigRepository):
    """The user's folder, then the shipped files, as Hydra's source of defaults lists."""

    def __init__(self, *own_folders: Path) -> None:
        self.folders = [*own_folders, CONF, EXPERIMENTS]
        self.sources = []  # Hydra lists them in its own errors
        self._read = cache(read_yaml)
        self._layers: dict[str, list[Layer]] = {}
        self._listings: dict[Path, dict[str, Path]] = {}
        self._entries: dict[str, list[tuple[Any, Any]]] = {}
        self._study: Path | None = None
        self._wanted = ""

    def options(self, group: str) -> dict[str, Path]:
        files: dict[str, Path] = {}
        for folder in reversed(self.folders):
            if folder / group not in self._listings:
                self._listings[folder / group] = yaml_files(folder / group)
            files |= self._listings[folder / group]
        return files

    def study_layers(self, file: Path) -> list[Layer]:
        """`base_study`, the files that this one builds on, and the file itself."""
        if not self._read(file):
            raise InputError(f"{file} is empty. `simstudy new NAME` writes a study to start from.")
        self._study = file
        return self.layers(BASE_STUDY) + self.layers(_STUDY)

    def layers(self, name: str) -> list[Layer]:
        if name not in self._layers:
            self._layers[name] = self._compose(name)
        return self._layers[name]

    def _compose(self, name: str) -> list[Layer]:
        self._wanted, file = name, self._file(name)
        try:
            composed = create_defaults_list(self, _ROOT, [], False, False).defaults
        except MissingConfigException as error:
            missing = error.missing_cfg_file or name
            hint = suggest(missing.rpartition("/")[2], self.options(missing.rpartition("/")[0]))
            raise InputError(f"{file or name}: there is no config {missing!r}. {hint}") from None
        except RecursionError:
            raise InputError(f"{file} builds on itself: rename it, or mend its defaults.") from None
        except InputError:
            raise
        except (HydraException, OmegaConfBaseException, ValueError) as error:
            problem = " ".join(str(error).replace(_STUDY, file.name if file else "").split())
            raise InputError(f"{file} has a bad defaults list. {problem}") from None
        return [
            Layer(tuple(filter(None, (d.package or "").split("."))), *self._content(d.config_path))
            for d in composed
            if d.config_path and d.config_path != _ROOT
        ]

    def _content(self, name: str) -> tuple[list[tuple[Any, Any]], Path]:
        file = self._file(name)
        assert file
        return self._entries[name], file.parents[name.count("/")]

    def _file(self, name: str) -> Path | None:
        group, _, option = name.rpartition("/")
        option = option.removesuffix(".yaml").removesuffix(".yml")
        return self._study if name == _STUDY else self.options(group).get(option)

    def config_exists(self, config_path: str) -> bool:
        return config_path == _ROOT or self._file(config_path) is not None

    def get_group_options(
        self, group_name: str, results_filter: ObjectType | None = ObjectType.CONFIG
    ) -> list[str]:
        return list(self.options(group_name))

    def load_config(self, config_path: str) -> ConfigResult | None:
        defaults, package = [f"{self._wanted}@_global_"], None
        if config_path != _ROOT:
            if (file := self._file(config_path)) is None:
                return None
            content = dict(self._read(file))
            defaults = content.pop("defaults", None) or []
            if not isinstance(defaults, list):
                raise InputError(f"{file}: defaults should be a list, each line starting with -.")
            choices: list[tuple[Any, Any]] = []
            if self._wanted in (BASE_STUDY, _STUDY):
                choices, defaults = self._lift_choices(defaults)
            self._entries[config_path] = choices + list(content.items())
            headers = [c.split()[-1] for c in opening_comments(file) if c.startswith("@package")]
            package = headers[0] if headers else None
        parsed = self._create_defaults_list(config_path, OmegaConf.create(defaults))
        return ConfigResult("simstudy", "", OmegaConf.create(), {"package": package}, parsed)

    def _lift_choices(self, defaults: list[Any]) -> tuple[list[tuple[Any, Any]], list[Any]]:
        """In a study, `- override dgp: dense` means what the plain key `dgp: dense` means."""
        choices, rest = [], []
        for item in defaults:
            if isinstance(item, dict) and len(item) == 1:
                ((key, value),) = item.items()
                group = str(key).removeprefix("override ").strip("/ ").replace(".", "/")
                if group in GROUPS:
                    choices.append((group, value))
                    continue
                if not self.options(group):
                    raise InputError(f"defaults: {group} is not a group. {suggest(group, GROUPS)}")
            if item not in (BASE_STUDY, f"/{BASE_STUDY}", f"{BASE_STUDY}.yaml"):
                rest.append(item)
        return choices, rest
