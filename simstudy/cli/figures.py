"""`simstudy figures`."""

import argparse
from pathlib import Path

from simstudy.cli.arguments import add_out
from simstudy.core.errors import InputError, suggest
from simstudy.gallery import DATA_SOURCE, FIGURES, NEEDS_DATA


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="NAME", help="figures to draw (default: all)")
    parser.add_argument(
        "--data", type=Path, metavar="FILE", help=f"for {NEEDS_DATA}: {DATA_SOURCE}"
    )
    add_out(parser, "figures")
    listing = "\n".join(f"  {name:25}{summary}" for name, summary in FIGURES.items())
    parser.epilog = (
        f"figures:\n{listing}\n\nexamples:\n  simstudy figures\n"
        "  simstudy figures ridge_geometry lasso_geometry --out slides\n"
        "  simstudy figures cps_ridge --data cps09mar.txt"
    )


def execute(arguments: argparse.Namespace) -> int:
    names = _chosen(arguments.names, arguments.data)
    from simstudy.gallery.output import write_figures

    out = arguments.out or Path("results", "figures")
    for name in write_figures(names, out, arguments.data):
        print(f"{out / name}.{{pdf,png,csv}}", flush=True)
    if not arguments.names and arguments.data is None:
        print(f"{NEEDS_DATA} is left out: it needs --data with {DATA_SOURCE}.")
    return 0


def _chosen(names: list[str], data: Path | None) -> list[str]:
    for name in names:
        if "=" in name:
            raise InputError(
                "Figures take no settings. For a plot at your own, run a study, as in"
                " `simstudy run james_stein_dominance dgp.K=7`."
            )
        if name not in FIGURES:
            numbered = [known for known, summary in FIGURES.items() if f" {name})" in summary]
            hint = f"That number is drawn by {' and '.join(numbered)}."
            raise InputError(
                f"There is no figure {name!r}. {hint if numbered else suggest(name, FIGURES)}"
            )
    if data is None and NEEDS_DATA in names:
        raise InputError(f"{NEEDS_DATA} needs --data with {DATA_SOURCE}.")
    if data is not None and names and NEEDS_DATA not in names:
        raise InputError(f"--data serves {NEEDS_DATA} only: name that figure, or leave it out.")
    return list(dict.fromkeys(names)) or [name for name in FIGURES if data or name != NEEDS_DATA]
