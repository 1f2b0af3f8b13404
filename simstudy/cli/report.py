"""`simstudy report`: the HTML report, tables and plots of a finished study."""

import argparse
from pathlib import Path

from simstudy.core.errors import InputError
from simstudy.core.shell import command_line


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="a folder of results")
    parser.epilog = (
        "example:\n  simstudy run sparse_vs_dense\n  simstudy report results/sparse_vs_dense"
    )


def execute(arguments: argparse.Namespace) -> int:
    from simstudy.report.results import load

    try:
        results = load(arguments.folder)  # first, so that a wrong folder is refused at once
    except InputError as error:
        meant = [f"\n  {command_line('report', folder)}" for folder in _near(arguments.folder)]
        raise InputError(f"{error} Did you mean:{''.join(meant)}") if meant else error from None

    from simstudy.report.outputs import PLOTS, TABLES

    page = results.report()
    print(f"Report: {page}")
    print(f"Tables: {page.parent / TABLES} (LaTeX, Markdown and CSV)")
    print(f"Plots:  {page.parent / PLOTS} (PDF, PNG and CSV)")
    return 0


def _near(path: Path) -> list[Path]:
    """The results that a study's name or file, a file of results, or their parent points to."""
    if (path / "manifest.json").exists():
        return []
    guesses = [Path("results", path.name), Path("results", path.stem), *sorted(path.glob("*"))]
    if path.is_file():
        guesses.append(path.parent)
    found = [folder for folder in dict.fromkeys(guesses) if (folder / "manifest.json").is_file()]
    return found[:10]
