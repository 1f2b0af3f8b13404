"""The command: choose sections, and print their tables as Markdown."""

import argparse
import os
import re
import shlex
import sys
import time
from importlib import import_module
from importlib.util import find_spec

from benchmarks.settings import BenchmarkError, Settings, Shape

# Each section is the function of that name in this module.
SECTIONS = {
    "lasso": "fits",
    "enet": "fits",
    "ridge": "fits",
    "study": "studies",
    "means": "studies",
    "fixed": "studies",
    "scaling": "overheads",
    "memory": "overheads",
    "startup": "overheads",
    "wide": "wide",
}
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
    if unknown := [name for name in arguments.sections if name not in SECTIONS]:
        parser.error(f"there is no section {unknown[0]!r}: choose from {', '.join(SECTIONS)}")
    if arguments.rounds is not None and arguments.rounds < 1:
        parser.error("--rounds must be 1 or more")
    if find_spec("sklearn") is None:
        parser.error("scikit-learn is missing: pip install -e '.[test]'")

    # BLAS reads these as it loads, here and in every child, so NumPy must not be imported yet.
    os.environ.update(dict.fromkeys(THREAD_COUNTS, "1"))
    from benchmarks import machine

    settings = Settings(
        quick=arguments.quick,
        shapes=tuple(arguments.shape),
        given_rounds=arguments.rounds,
        rscript=arguments.rscript,
        adelie_python=arguments.adelie_python,
    )
    print(f"`{shlex.join(['python', '-m', 'benchmarks', *sys.argv[1:]])}`\n")
    print(machine.describe(settings), end="\n\n", flush=True)
    sound = [_print_section(name, settings) for name in arguments.sections or SECTIONS]
    return 0 if all(sound) else 1


def _print_section(name: str, settings: Settings) -> bool:
    start, sound = time.perf_counter(), True
    try:
        for table in getattr(import_module(f"benchmarks.{SECTIONS[name]}"), name)(settings):
            if table.rows:
                print(table.markdown(), end="\n\n", flush=True)
            sound &= table.sound
    except BenchmarkError as error:
        print(f"The section `{name}` did not finish: {error}\n", flush=True)
        return False
    remark = "" if sound else "; THE ANSWERS DISAGREE"
    print(f"[{name} took {time.perf_counter() - start:.0f} s{remark}]", file=sys.stderr)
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
    add("sections", nargs="*", metavar="SECTION", help=f"{', '.join(SECTIONS)} (default: all)")
    add("--quick", action="store_true", help="tiny counts: checks the answers, not the speed")
    add(
        "--shape",
        type=_shape,
        action="append",
        default=[],
        metavar="NxP",
        help="time this shape in place of a section's own; may be repeated"
        " (means and startup have no shape)",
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
    return parser


if __name__ == "__main__":
    sys.exit(main())
