"""Where studies and presets are found, and what there is to choose from."""

import os
from dataclasses import dataclass
from pathlib import Path, PurePath

import simstudy
from simstudy.config.keys import GROUPS
from simstudy.config.yaml_file import opening_comments, read_yaml
from simstudy.core.errors import InputError, suggest

_PACKAGE = Path(simstudy.__file__).resolve().parent
_HOME = _PACKAGE if (_PACKAGE / "conf").is_dir() else _PACKAGE.parent  # a wheel, or a checkout
CONF, EXPERIMENTS = _HOME / "conf", _HOME / "experiments"
BASE_STUDY = "base_study"
SUFFIXES = (".yaml", ".yml")


def yaml_files(*folders: Path) -> dict[str, Path]:
    """Return the files by name. An earlier folder hides a later one, and .yaml hides .yml."""
    files = [file for folder in folders for file in sorted(folder.glob("[!.]*"))]
    found = {file.stem: file for file in reversed(files) if file.suffix.lower() in SUFFIXES}
    return dict(sorted(found.items()))


def find_study(study: str | Path) -> Path:
    if not isinstance(study, str | PurePath):
        raise InputError("A study is a name or a path. Give objects by keyword, as in dgp=….")
    if str(study) == BASE_STUDY:
        return CONF / f"{BASE_STUDY}.yaml"
    path = Path(os.path.expanduser(study))  # noqa: PTH111  (Path's own raises for an unknown ~user)
    elsewhere = (Path("experiments"), EXPERIMENTS) if path.name == str(study) else ()
    named = yaml_files(*elsewhere, path.parent)
    if path.is_file() and (path.suffix or path.name not in named):
        return path
    if (name := path.stem if path.suffix.lower() in SUFFIXES else path.name) in named:
        return named[name]
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the name or the YAML file of its study.")
    if name != path.name:
        named = {file.name: file for file in yaml_files(path.parent).values()}
    missing = repr(str(study)) if name == path.name else f"file {path.absolute()}"
    hint = suggest(path.name, named) if named else "Check the path, or run `simstudy new NAME`."
    raise InputError(f"There is no study {missing}. {hint}")


@dataclass(frozen=True)
class Catalogue:
    studies: dict[str, str]  # each with its aim
    groups: dict[str, dict[str, str]]  # each preset with the comment that opens its file


def catalogue() -> Catalogue:
    """List the shipped studies and presets, and those in the current folder."""
    studies = yaml_files(Path("experiments"), EXPERIMENTS)
    groups = {group: yaml_files(Path(group), CONF / group) for group in GROUPS}
    return Catalogue(
        {name: _aim(file) for name, file in studies.items()},
        {group: {n: _summary(file) for n, file in groups[group].items()} for group in GROUPS},
    )


def shipped_with(key: str) -> list[str]:
    """Return the names of the shipped studies whose files set this key."""
    return [name for name, file in yaml_files(EXPERIMENTS).items() if key in read_yaml(file)]


def _aim(file: Path) -> str:
    try:
        return " ".join(str(read_yaml(file).get("aim") or "").split())
    except InputError as error:
        return f"(unreadable) {error}"


def _summary(file: Path) -> str:
    return next((line for line in opening_comments(file) if not line.startswith("@")), "")
