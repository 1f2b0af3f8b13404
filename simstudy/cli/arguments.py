"""Arguments that several commands share."""

import argparse
from pathlib import Path

_BY_PATH = "Give the path of the study's file: presets are found in folders beside it."
_BY_NAME = "Give the study's name or file as it is, as in `simstudy run my_study.yaml`."
_SHOWN = "`simstudy run --dry-run` shows the config, and `simstudy list` the choices."
# What a Hydra user should write in the place of each of Hydra's flags.
HYDRA_FLAGS = {
    **dict.fromkeys(("--cfg", "-c", "--resolve", "--package", "-p", "--info", "-i"), _SHOWN),
    **dict.fromkeys(("--config-name", "-cn"), _BY_NAME),
    **dict.fromkeys(("--config-dir", "-cd", "--config-path", "-cp"), _BY_PATH),
}


def add_study(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "words",
        nargs="*",
        metavar="[STUDY] key=value",
        help="a study's name or YAML file, then overrides; a comma sweeps",
    )
    parser.add_argument("-m", "--multirun", action="store_true", help="accepted, never needed")


def add_jobs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-j", "--jobs", type=int, metavar="N", help="workers (default: all cores)")


def add_out(parser: argparse.ArgumentParser, default: str) -> None:
    parser.add_argument("--out", type=Path, metavar="DIR", help=f"(default: results/{default})")
