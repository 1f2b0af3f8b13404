"""The user's files and the shipped ones, served to Hydra as valid configs and composed by it."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy, deepcopy
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from threading import Lock
from typing import Any, ClassVar

import hydra
from hydra.core.config_store import ConfigStore
from hydra.core.global_hydra import GlobalHydra
from hydra.core.plugins import Plugins
from hydra.errors import HydraException, MissingConfigException
from hydra.plugins.config_source import ConfigResult, ConfigSource
from hydra.types import RunMode
from hydra.version import VersionBase
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from simstudy.config.interpolation import has_interpolation
from simstudy.config.keys import GROUPS, Key, check_key, dotted, group_of, split
from simstudy.config.locations import BASE_STUDY, CONF, EXPERIMENTS, yaml_files
from simstudy.config.shorthand import as_tree, settings
from simstudy.config.tree import Tree, look_up, opened
from simstudy.config.yaml_file import opening_comments, read_yaml
from simstudy.core.describe import TARGET
from simstudy.core.errors import InputError, OptionError, suggest

_ROOT, _STUDY = "_simstudy_", "_study_"
# Hydra would spend most of its time on these settings of its own, which nothing here reads.
_UNUSED = ("output", "launcher", "sweeper", "help", "hydra_help", "hydra_logging", "job_logging")
_NO_CONFIGS = str(Path(__file__).absolute().parent)  # given no folder, Hydra searches the stack
_one_at_a_time = Lock()


@dataclass(frozen=True)
class Layer:
    """The entries of one file, or those of the command line. A later layer wins."""

    entries: list[tuple[str, Any]]
    folder: Path = Path()  # that paths in it start from
    is_file: bool = True
    overrules: bool = False  # it names presets after `_self_`, so their values win


class Library:
    """The files of one study: those in the user's folder, and then the shipped ones."""

    def __init__(self, folder: Path, study: Path) -> None:
        self.study = study
        self.interpolates = False  # whether a preset that was composed holds a ${…}
        self.read, self.composed = cache(read_yaml), cache(self._compose)
        self.files = cache(lambda group: yaml_files(*(f / group for f in folders)))
        folders = folder, CONF, EXPERIMENTS

    def layers(self) -> list[Layer]:
        """Return `base_study`, the files that the study builds on and the study itself."""
        if not self.read(self.study):
            raise InputError(f"{self.study} is empty. `simstudy new NAME` writes a first study.")
        order = [(BASE_STUDY, ""), (_STUDY, "")]
        if self._split_defaults(self.study)[0]:
            with self._hydra([BASE_STUDY, _STUDY]):
                loader = GlobalHydra.instance().config_loader()
                found = loader.compute_defaults_list(_ROOT, [], RunMode.RUN).defaults
            order = [(default.config_path, default.package) for default in found]
        layers = []
        for name, package in order:
            if file := self.file(name):
                _, before, after = self._split_defaults(file)
                prefix, content = f"{package}." if package else "", self.read(file)
                own = [(f"{prefix}{key}", content[key]) for key in content if key != "defaults"]
                folder = file.parents[name.count("/")]
                layers += [Layer(before), Layer(own, folder), Layer(after, overrules=True)]
        return [layer for layer in layers if layer.entries]

    def preset(self, place: Key, name: str) -> Tree:
        """Return the keys of the preset that is named at this place."""
        return opened(look_up(self.composed(place, name), _package(str(group_of(place)), name)))

    def _compose(self, place: Key, name: str) -> Any:
        """Have Hydra compose a preset with those that it builds on. Interpolations stay."""
        if (group := group_of(place)) is None:
            raise OptionError(dotted(place), f"needs a function: give it {TARGET}: module.name.")
        if name not in (presets := self.files(group)):
            chooser = group if place[-1] == name else dotted(place)
            raise OptionError(chooser, f"has no option {name!r}. {suggest(name, presets)}")
        if (group, name) not in self._known:
            # A DGP's preset can override the estimators only if they stand before it.
            choices = {"estimator": None, group: name}
            with self._hydra([{key: choice} for key, choice in choices.items()]):
                self._known[group, name] = OmegaConf.to_container(hydra.compose(_ROOT))
        self.interpolates |= has_interpolation(self._known[group, name])
        return deepcopy(self._known[group, name])

    @cached_property
    def _known(self) -> dict[tuple[str, str], Any]:
        """What Hydra has composed. Studies with no presets of their own share it, as it is slow."""
        files = [file for group in GROUPS for file in self.files(group).values()]
        if all(CONF in file.parents for file in files):
            return _composed_from(tuple((file, file.read_bytes()) for file in files))
        return {}

    def file(self, name: str) -> Path | None:
        group, _, stem = name.removesuffix(".yaml").removesuffix(".yml").rpartition("/")
        return self.study if stem == _STUDY else self.files(group).get(stem)

    def as_config(self, name: str) -> tuple[Tree, str | None]:
        """Return a file as Hydra would have it written, and its package."""
        file = self.file(name)
        assert file
        group = name.rpartition("/")[0]
        if group not in GROUPS:  # Hydra only puts these in order
            headers = [c.split()[-1] for c in opening_comments(file) if c.startswith("@package")]
            return {"defaults": self._split_defaults(file)[0]}, next(iter(headers), None)
        place = _package(group, file.stem)
        content, defaults = dict(self.read(file)), self._defaults(file)
        content.pop("defaults", None)
        parents = [item for item in defaults if isinstance(item, str) and item != "_self_"]
        defaults = [f"{d}@_here_" if d in parents and "@" not in d else d for d in defaults]
        if group == "dgp" and "estimators" in content:
            defaults.append({"override /estimator@_global_.estimator": content.pop("estimators")})
        options = []
        for key, value in settings(place, content, file.parents[name.count("/")]):
            if group_of(key) and isinstance(value, str):  # such as `x: independent`
                at = len(defaults) if parents else 0
                defaults.insert(at, {f"override {key[-1]}" if parents else key[-1]: value})
            else:
                options.append((key, value))
        own = look_up(as_tree(options), place) if options else {}
        return {"defaults": defaults, **own}, ".".join(place) if group == "estimator" else None

    def _defaults(self, file: Path) -> list[Any]:
        if not isinstance(defaults := self.read(file).get("defaults") or [], list):
            raise InputError(f"{file}: defaults should be a list, each line starting with -.")
        return defaults

    def _split_defaults(self, file: Path) -> tuple[list[Any], list[Any], list[Any]]:
        """Return the files that a study builds on, and its presets before and after its keys."""
        files: list[Any] = []
        before: list[Any] = []
        after: list[Any] = []
        for item in self._defaults(file):
            if isinstance(item, dict) and len(item) == 1:
                ((name, preset),) = item.items()
                group, _, package = str(name).removeprefix("override ").strip("/ ").partition("@")
                if (group := group.replace(".", "/")) in GROUPS:
                    is_late = "_self_" in files and not name.startswith("override ")
                    entry = package.removeprefix("_global_.") or group, preset
                    (after if is_late else before).extend([] if preset is None else [entry])
                    continue
                if group.startswith("hydra/"):
                    check_key(split(group))
                if not self.files(group.removeprefix("optional ")):
                    raise InputError(f"{file}: {group} is not a group. {suggest(group, GROUPS)}")
            if str(item).strip("/").removesuffix(".yaml") != BASE_STUDY:
                files.append(item)
        return [] if files == ["_self_"] else files, before, after

    @contextmanager
    def _hydra(self, defaults: list[Any]) -> Iterator[None]:
        """Start Hydra on this defaults list. A Hydra program around us gets its own back."""
        with _one_at_a_time:
            theirs, base = copy(GlobalHydra.instance()), copy(VersionBase.instance())
            GlobalHydra.instance().clear()
            Plugins.instance().register(_LibrarySource)
            _LibrarySource.library = self
            defaults = ["_self_", *defaults, *({f"override hydra/{g}": None} for g in _UNUSED)]
            root = {"defaults": defaults, "hydra": {"searchpath": ["simstudy://"]}}
            ConfigStore.instance().store(_ROOT, root)
            try:
                hydra.initialize_config_dir(_NO_CONFIGS, "simstudy", version_base="1.3")
                yield
            except MissingConfigException as error:
                group, _, name = (missing := str(error.missing_cfg_file)).rpartition("/")
                hint = suggest(name, self.files(group))
                raise InputError(f"{self.study}: there is no config {missing!r}. {hint}") from None
            except RecursionError:
                problem = "or a preset of it, builds on itself: rename it, or mend its defaults"
                raise InputError(f"{self.study}, {problem}.") from None
            except InputError:
                raise
            except (HydraException, OmegaConfBaseException, ValueError) as error:
                problem = " ".join(str(error).replace(_STUDY, self.study.name).split())
                raise InputError(f"{self.study} leads to a bad defaults list. {problem}") from None
            finally:
                GlobalHydra.set_instance(theirs)
                VersionBase.set_instance(base)


@cache
def _composed_from(files: tuple[tuple[Path, bytes], ...]) -> dict[tuple[str, str], Any]:
    return {}


def _package(group: str, name: str) -> Key:
    """Return where Hydra puts a preset's keys."""
    return (group, name) if group == "estimator" else split(group)


class _LibrarySource(ConfigSource):
    """The plugin through which Hydra reads a library. Hydra makes the instances itself."""

    library: ClassVar[Library]

    @staticmethod
    def scheme() -> str:
        return "simstudy"

    def load_config(self, config_path: str) -> ConfigResult:
        content, package = self.library.as_config(config_path)
        return ConfigResult(self.provider, "", OmegaConf.create(content), {"package": package})

    def is_config(self, config_path: str) -> bool:
        return not config_path.startswith("hydra/") and bool(self.library.file(config_path))

    def is_group(self, config_path: str) -> bool:
        return bool(self.library.files(config_path))

    def available(self) -> bool:
        return True

    def list(self, config_path: str, results_filter: object) -> list[str]:
        return [*self.library.files(config_path)]
