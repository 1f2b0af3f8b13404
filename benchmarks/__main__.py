"""The command: choose sections, and print their tables as Markdown."""

import argparse
import os
import re
import shlex
import sys
import time
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from benchmarks.settings import CHECKOUT, BenchmarkError, Settings, Shape

# Each section is the function of that name in a module. A group is a name for several.
MODULES = {
    "replications": ["own", "small"],
    "studies": ["study", "means", "fixed"],
    "fits": ["lasso", "enet", "ridge"],
    "effects": ["selection", "dml"],
    "relaxed": ["relaxed"],
    "stored": ["measures"],
    "overheads": ["first_run", "startup", "scaling", "long_scaling", "memory"],
    "features": ["rules", "tuned", "frame", "median", "histogram", "disk", "dask", "spot_check"],
    "wide": ["shapes", "extremes", "wide", "draws"],
}
SECTIONS = {section: module for module, sections in MODULES.items() for section in sections}
GROUPS = {
    "headline": [
        *("own", "small", "study", "lasso", "enet"),
        *("selection", "dml", "relaxed", "measures", "first_run"),
    ],
    "others": ["ridge", "means", "fixed", "startup", "scaling", "memory", "shapes", "extremes"],
    "features": MODULES["features"],
    "slow": ["long_scaling", "wide", "draws"],
}
USUAL = "headline", "others", "features"
THREAD_COUNTS = (
    "OPENBLAS_NUM_THREADS",
    "OMP_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)


def main() -> int:
    """Exit with 1 if answers disagree or a section cannot finish, but not for a missed target."""
    parser = _parser()
    arguments = parser.parse_intermixed_args()
    names = [one for name in arguments.sections or USUAL for one in GROUPS.get(name, [name])]
    if unknown := [name for name in names if name not in SECTIONS]:
        parser.error(
            f"there is no section {unknown[0]!r}: choose from {', '.join(GROUPS | SECTIONS)}"
        )
    if arguments.rounds is not None and arguments.rounds < 1:
        parser.error("--rounds must be 1 or more")
    if find_spec("sklearn") is None:
        parser.error("scikit-learn is missing: pip install -e '.[test]'")

    # BLAS reads these as it loads, here and in every child, so NumPy must not be imported yet.
    os.environ.update(dict.fromkeys(THREAD_COUNTS, "1"))
    os.environ["PYTHONPATH"] = str(CHECKOUT)  # commands run this tree, whichever is installed
    from benchmarks import machine

    settings = Settings(
        quick=arguments.quick,
        shapes=tuple(arguments.shape),
        given_rounds=arguments.rounds,
        rscript=arguments.rscript,
        adelie_python=arguments.adelie_python,
        releases=arguments.releases.resolve(),
    )
    print(f"`{shlex.join(['python', '-m', 'benchmarks', *sys.argv[1:]])}`\n")
    print(machine.describe(settings), flush=True)
    sound = [_print_section(name, settings) for name in names]
    return 0 if all(sound) else 1


def _print_section(name: str, settings: Settings) -> bool:
    from simstudy import SimstudyError

    start, sound = time.perf_counter(), True
    try:
        for table in getattr(import_module(f"benchmarks.{SECTIONS[name]}"), name)(settings):
            sound &= table.show()
    except (BenchmarkError, SimstudyError) as error:
        print(f"\nThe section `{name}` did not finish: {error}", flush=True)
        return False
    remark = "" if sound else "; THE ANSWERS DISAGREE"
    print(f"\n[{name} took {time.perf_counter() - start:.0f} s{remark}]", file=sys.stderr)
    return sound


def _shape(text: str) -> Shape:
    if not (sizes := re.fullmatch(r"(\d+) ?[xX×] ?(\d+)", text.replace(",", ""))):
        raise argparse.ArgumentTypeError(f"{text!r} is not a shape such as 100x20")
    return Shape(int(sizes[1]), int(sizes[2]))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks", description="Time simstudy beside its peers."
    )
    add = parser.add_argument
    add(
        "sections",
        nargs="*",
        metavar="SECTION",
        help=f"a group ({', '.join(GROUPS)}) or one of {', '.join(SECTIONS)}"
        f" (default: {' '.join(USUAL)})",
    )
    add("--quick", action="store_true", help="tiny counts: checks the answers, not the speed")
    add(
        "--shape",
        type=_shape,
        action="append",
        default=[],
        metavar="NxP",
        help="time this shape in place of a section's own, if it has any; may be repeated",
    )
    add("--rounds", type=int, metavar="N", help="data sets a shape, or runs of a command")
    add(
        "--rscript",
        default=os.environ.get("BENCHMARK_RSCRIPT", "Rscript"),
        metavar="PATH",
        help="R with glmnet and SimDesign (default: $BENCHMARK_RSCRIPT, or Rscript)",
    )
    add(
        "--adelie-python",
        default=os.environ.get("BENCHMARK_ADELIE_PYTHON", sys.executable),
        metavar="PATH",
        help="Python with adelie (default: $BENCHMARK_ADELIE_PYTHON, or this one)",
    )
    add(
        "--releases",
        type=Path,
        default=os.environ.get("BENCHMARK_RELEASES", CHECKOUT / ".release_cache"),
        metavar="FOLDER",
        help="where the release is unpacked (default: $BENCHMARK_RELEASES, or .release_cache)",
    )
    return parser


if __name__ == "__main__":
    sys.exit(main())
