"""`simstudy report`: the HTML report, tables and plots of a finished study."""

import argparse
from pathlib import Path


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="a folder of results")
    parser.epilog = (
        "example:\n  simstudy run sparse_vs_dense\n  simstudy report results/sparse_vs_dense"
    )


def execute(arguments: argparse.Namespace) -> int:
    from simstudy.engine.results import load

    results = load(arguments.folder)  # first, so that a wrong folder is refused at once

    from simstudy.report.files import PLOTS, TABLES
    from simstudy.report.page import write_report

    page = write_report(results)
    print(f"Report: {page}")
    print(f"Tables: {page.parent / TABLES} (LaTeX and Markdown)")
    print(f"Plots:  {page.parent / PLOTS} (PDF)")
    return 0
