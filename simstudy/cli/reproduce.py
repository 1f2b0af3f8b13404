"""`simstudy reproduce`: run studies, and compare them with the published numbers they declare."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from simstudy.cli.arguments import add_jobs
from simstudy.core.errors import InputError

if TYPE_CHECKING:
    from simstudy.engine.study import Study
    from simstudy.report.published.comparison import Gap


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "words",
        nargs="*",
        metavar="[STUDY ...] key=value",
        help="studies' names or YAML files (default: the shipped replications), then overrides",
    )
    add_jobs(parser)
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="a study goes to DIR/<study> (default: results)"
    )
    parser.epilog = """examples:
  simstudy reproduce
  simstudy reproduce zou_hastie seed=2
  simstudy reproduce my_replication.yaml replications=5000

The exit code is 1 if a number differs from the published one and has no note."""


def execute(arguments: argparse.Namespace) -> int:
    from simstudy.config.locations import shipped_with
    from simstudy.config.overrides import is_override
    from simstudy.report.published.tables import tally

    overrides = [word for word in arguments.words if is_override(word)]
    names = [word for word in dict.fromkeys(arguments.words) if word not in overrides]
    studies: dict[str, Study] = {}
    for name in names or shipped_with("published"):  # all are checked before the first runs
        try:
            study = _narrowed(name, overrides)
        except InputError as error:
            raise InputError(f"{name}: {error}") from None
        if studies.setdefault(study.name, study) is not study:
            raise InputError(f"Two studies are named {study.name}: rename one of the files.")
    out = (arguments.out or Path("results")).expanduser()
    gaps = {name: _reproduce(study, out / name, arguments.jobs) for name, study in studies.items()}
    print()
    for name, own in gaps.items():
        print(f"{name}: {tally(own)}")
    return int(any(gap.is_unexplained for own in gaps.values() for gap in own))


def _narrowed(name: str, overrides: Sequence[str]) -> "Study":
    """Load and check a study, and keep the part of its grid that its published tables speak of."""
    from simstudy.config import load_study
    from simstudy.engine.plan import make_plan
    from simstudy.report import page
    from simstudy.report.published.declaration import declared_numbers
    from simstudy.report.published.matching import Matcher
    from simstudy.report.published.narrowing import narrowing
    from simstudy.report.vocabulary import Vocabulary

    study = load_study(name, overrides)
    if not (tables := declared_numbers(study.presentation)):
        raise InputError(
            "It declares no published numbers. Add them under `published`, as in the shipped study"
            " zou_hastie, or use `simstudy run`."
        )
    plan = make_plan(study)
    page.check(plan)
    matcher = Matcher(Vocabulary.of_plan(plan), study.arguments)
    if not any(match.scenarios for match in matcher.matches(tables, despite_overrides=True)):
        raise InputError("It runs none of the estimators that its published numbers are of.")
    if not (further := narrowing(study, tables, matcher)):
        return study
    narrower = load_study(name, [*overrides, *further])
    try:
        page.check(make_plan(narrower))
    except InputError:  # a declared figure or table needs the rest of the grid
        return study
    return narrower


def _reproduce(study: "Study", folder: Path, jobs: int | None) -> list["Gap"]:
    from rich.console import Console

    from simstudy.api import run_and_plot
    from simstudy.report import page, terminal
    from simstudy.store.folder import warn_left_alone, written

    results = run_and_plot(study, folder, jobs)
    comparisons = results.view().comparisons(despite_overrides=True)
    left = page.write_published(results, comparisons)
    if not written(folder, page.DECLARED):  # else the run has brought them up to date
        left += page.write_declared(results)
    warn_left_alone(left)
    console = Console()
    terminal.show_comparisons(results, comparisons, console)
    terminal.show_incidents(results, console)
    print(f"\nComputed {results.computed:,} fits and reused {results.reused:,}.")
    print(f"Wrote {page.PUBLISHED_CSV} and any declared figures and tables in {folder}.")
    return [gap for comparison in comparisons for gap in comparison.gaps]
