"""`simstudy new`: a small study to start from, with an estimator in a module beside it."""

import argparse
import re
import unicodedata
from pathlib import Path
from string import Template

from simstudy.core.errors import InputError
from simstudy.core.shell import command_line

TEMPLATES = Path(__file__).with_name("templates")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the study's name, or the path of its file")
    parser.add_argument(
        "--kind",
        choices=("regression", "general"),
        default="regression",
        help="a method of your own for a built-in regression (the default), or a study of any"
        " data, with its own DGP",
    )
    parser.epilog = "examples:\n  simstudy new my_study\n  simstudy new paper/tests --kind general"


def execute(arguments: argparse.Namespace) -> int:
    study = _study_path(arguments.name)
    module = _module_name(study.stem)
    files = {study: "yaml", study.with_name(f"{module}.py"): "py"}
    for path in (*files, study.with_suffix(".yaml"), study.with_suffix(".yml")):
        if path.exists() or path.is_symlink():
            raise InputError(f"{path} exists already: choose another name.")
    study.parent.mkdir(parents=True, exist_ok=True)
    for path, suffix in files.items():
        template = (TEMPLATES / f"{arguments.kind}.{suffix}.txt").read_text("utf-8")
        text = Template(template).substitute(module=module)
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    argument = f"./{study}" if str(study).startswith("-") else str(study)
    if arguments.kind == "regression":
        print("For a study that is no regression, add --kind general.")
    print(f"Wrote {' and '.join(map(str, files))}. Edit them, or run the study as it is:\n")
    print(f"  {command_line('run', argument)}")
    return 0


def _study_path(name: str) -> Path:
    path = Path(name).expanduser()
    if not re.search(r"\w", path.name) or re.search(r"[=\x00-\x1f]", name) or path.name[0] == ".":
        raise InputError(f"{name!r} cannot name a study: use letters and digits, as in my_study.")
    is_file_name = path.suffix.lower() in (".yaml", ".yml")
    return path if is_file_name else path.with_name(f"{path.name}.yaml")


def _module_name(stem: str) -> str:
    """The suffix keeps a study called `random` or `numpy` from hiding that module."""
    letters = unicodedata.normalize("NFKD", stem).encode("ascii", "ignore").decode()
    name = re.sub(r"\W+", "_", f"{letters}_methods").strip("_").lower()
    return name if name.isidentifier() else f"study_{name}"
