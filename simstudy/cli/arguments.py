"""Arguments that several commands share."""

import argparse
from pathlib import Path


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
