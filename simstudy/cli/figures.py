"""`simstudy figures`: the book's figures, and the figures and tables that studies declare."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from simstudy.cli.arguments import add_jobs
from simstudy.core.errors import InputError, suggest
from simstudy.gallery import DATA_SOURCE, FIGURES, IN_THE_BOOK, NEEDS_DATA

if TYPE_CHECKING:
    from simstudy.engine.study import Study


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "words",
        nargs="*",
        metavar="[FIGURE|STUDY|FOLDER] key=value",
        help="the book's figures (default: all), or studies and their overrides",
    )
    parser.add_argument(
        "--data", type=Path, metavar="FILE", help=f"for {NEEDS_DATA}: {DATA_SOURCE}"
    )
    add_jobs(parser)
    parser.add_argument(
        "--out",
        type=Path,
        metavar="DIR",
        help="a study goes to DIR/<study> (default: results/<study>), and the book's figures to"
        " DIR (default: results/figures)",
    )
    listing = "\n".join(f"  {name:25}{summary}" for name, summary in FIGURES.items())
    parser.epilog = f"""the book's figures:
{listing}

examples:
  simstudy figures
  simstudy figures ridge_geometry lasso_geometry --out slides
  simstudy figures cps_ridge --data cps09mar.txt
  simstudy figures my_study.yaml
  simstudy figures paper/ seed=2

A study first runs what it lacks. Then the `figures` and `tables` that it declares are written."""


def execute(arguments: argparse.Namespace) -> int:
    from simstudy.config.overrides import is_override

    overrides = [word for word in arguments.words if is_override(word)]
    names = [word for word in dict.fromkeys(arguments.words) if word not in overrides]
    sources = [name for name in names if name not in FIGURES]
    if overrides and not sources:
        raise InputError(
            "The book's figures take no settings. For a plot at your own, run a study, as in"
            " `simstudy run james_stein_dominance dgp.K=7`."
        )
    book = _book_figures(names, arguments.data)
    studies = _studies(sources, overrides)
    if book:
        _draw_book(book, arguments.out or Path("results", "figures"), arguments.data)
    if not names and arguments.data is None:
        print(f"{NEEDS_DATA} is left out: it needs --data with {DATA_SOURCE}.")
    out = arguments.out or Path("results")
    return max((_write(study, out / study.name, arguments.jobs) for study in studies), default=0)


def _book_figures(names: Sequence[str], data: Path | None) -> list[str]:
    if data is None and NEEDS_DATA in names:
        raise InputError(f"{NEEDS_DATA} needs --data with {DATA_SOURCE}.")
    if data is not None and names and NEEDS_DATA not in names:
        raise InputError(f"--data serves {NEEDS_DATA} only: name that figure, or leave it out.")
    every = [name for name in FIGURES if data or name != NEEDS_DATA]
    return [name for name in names if name in FIGURES] if names else every


def _draw_book(names: Sequence[str], out: Path, data: Path | None) -> None:
    from simstudy.gallery.output import write_figures
    from simstudy.store.folder import warn_left_alone

    for name, left in write_figures(names, out, data):
        print(f"{out / name}.{{pdf,png,csv}}", flush=True)
        warn_left_alone(left)


def _studies(sources: Sequence[str], overrides: Sequence[str]) -> list["Study"]:
    """Load and check every study, so that a mistake in the last is found before the first runs."""
    from simstudy.config import load_study

    studies: dict[str, Study] = {}
    for source in sources:
        files = _study_files(source)
        declaring = 0
        for file in files:
            try:
                study = load_study(file, overrides)
                if file != source and not _declares(study):
                    print(f"{file} declares no figures or tables, so it is not run.")
                    continue
                _check(study)
            except InputError as error:
                raise InputError(f"{file}: {error}") from None
            if study.name in studies:
                raise InputError(f"Two studies are named {study.name}: rename one of the files.")
            studies[study.name], declaring = study, declaring + 1
        if not declaring:
            raise InputError(
                f"{source} holds no study file that declares figures or tables. To one, add a line"
                " such as `figures: {risk: {metric: wmse}}`."
            )
    return list(studies.values())


def _study_files(source: str) -> list[str]:
    from simstudy.config.locations import SUFFIXES, catalogue, yaml_files

    path = Path(source)
    is_name, studies = path.name == source, [*catalogue().studies, *yaml_files(Path())]
    if is_name and source in studies and not yaml_files(path):
        return [source]
    if path.is_dir():
        return list(map(str, yaml_files(path).values()))
    if not is_name or path.suffix.lower() in SUFFIXES:
        return [source]
    numbered = [name for name, (_, number) in IN_THE_BOOK.items() if number == source]
    hint = f"That number is drawn by {' and '.join(numbered)}."
    hint = hint if numbered else suggest(source, [*FIGURES, *studies])
    raise InputError(f"There is no figure, study or folder {source!r}. {hint}")


def _declares(study: "Study") -> bool:
    return bool(study.presentation.get("figures") or study.presentation.get("tables"))


def _check(study: "Study") -> None:
    from simstudy.engine.plan import make_plan
    from simstudy.report import page

    page.check(make_plan(study))


def _write(study: "Study", folder: Path, jobs: int | None) -> int:
    """Run a study, write its outputs, and return 1 if an estimator failed on every draw."""
    from rich.console import Console

    from simstudy.api import run_and_plot
    from simstudy.report import page, terminal
    from simstudy.store.folder import warn_left_alone, written

    results = run_and_plot(study, folder, jobs)
    group = page.DECLARED if _declares(study) else page.REPORT
    if not written(folder, group):  # else the run has brought them up to date
        warn_left_alone((page.write_declared if _declares(study) else page.write_report)(results))
    print(f"{study.name}: computed {results.computed:,} fits and reused {results.reused:,}.")
    if not _declares(study):
        print("  It declares no figures or tables, so these are the report's.")
    suffixes: dict[Path, list[str]] = {}
    for path in written(folder, group):
        suffixes.setdefault(path.with_suffix(""), []).append(path.suffix[1:])
    for stem, kinds in sorted(suffixes.items()):
        print(f"  {stem}.{{{','.join(kinds)}}}" if kinds[1:] else f"  {stem}.{kinds[0]}")
    terminal.show_incidents(results, Console())
    fits = ((fit, one) for one in results.scenarios for fit in one.estimators.values())
    return int(any(fit.failures == scenario.replications for fit, scenario in fits))
