"""simstudy verify"""

import argparse
from pathlib import Path

from simstudy.checks import CHECKS
from simstudy.cli.arguments import add_jobs, add_out

TABLE = "verify.csv"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "words",
        nargs="*",
        metavar="[CHECK ...] key=value",
        help=f"any of {', '.join(CHECKS)} (default: all), then overrides; a comma sweeps",
    )
    add_jobs(parser)
    add_out(parser, "verify")
    parser.epilog = """examples:
  simstudy verify
  simstudy verify 28.12 dgp.K=7 seed=3
  simstudy verify 29.1 ridge dgp.p=5,60 penalty=0.1

The exit code is 0 only when every claim passes."""


def execute(arguments: argparse.Namespace) -> int:
    from rich.console import Console

    from simstudy.checks.cases import select
    from simstudy.checks.claims import Verdict
    from simstudy.checks.findings import judge
    from simstudy.checks.tables import csv_rows, show
    from simstudy.engine.pool import worker_count
    from simstudy.store.files import csv_text
    from simstudy.store.folder import claimed, warn_left_alone, write_files

    worker_count(arguments.jobs, memory=1)  # refuses a bad --jobs even if nothing is simulated
    overrides = [word for word in arguments.words if "=" in word]
    cases = select([word for word in arguments.words if "=" not in word], overrides)
    out = (arguments.out or Path("results/verify")).expanduser()
    with claimed(out, "verify"):
        findings = judge(cases, arguments.jobs, progress=True)
        left = write_files(out, {TABLE: csv_text(csv_rows(findings)).encode()}, TABLE)
    console = Console()
    if not console.is_terminal:
        console.width = 160  # in a file or a pipe, a claim stays on one line
    show(findings, console)
    warn_left_alone(left)
    if not left:
        print(f"Every case is in {out / TABLE}.")
    return int(any(finding.verdict is not Verdict.PASS for finding in findings))
