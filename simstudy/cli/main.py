"""The `simstudy` command: arguments in, exit codes out."""

import argparse
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from simstudy import __version__
from simstudy.core.errors import InputError, SimstudyError

# Each is a module here, with `configure(parser)` and `execute(arguments) -> exit code`. They import
# the rest of the package inside `execute`, so that --help is quick.
COMMANDS = {
    "run": "run a study, or a sweep of settings",
    "verify": "confirm the theorems numerically",
    "figures": "draw the figures, as PDF, PNG and CSV",
    "report": "write the HTML report and the tables of a finished study",
    "replay": "rebuild one replication, and fit it with full tracebacks",
    "list": "list the studies, DGPs, estimators, checks and figures",
    "new": "write a small study with an estimator of your own",
}


def main(argv: Sequence[str] | None = None) -> int:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # replications are what runs in parallel
    words = list(sys.argv[1:] if argv is None else argv)
    chosen = _top_parser().parse_args(words[:1] or ["--help"]).command
    command = import_module(f"simstudy.cli.{chosen}")
    parser = argparse.ArgumentParser(
        prog=f"simstudy {chosen}",
        description=f"{COMMANDS[chosen][0].upper()}{COMMANDS[chosen][1:]}.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    command.configure(parser)
    arguments = parser.parse_intermixed_args(words[1:])
    usual = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return int(command.execute(arguments))
    except (SimstudyError, OSError) as error:
        if isinstance(error, BrokenPipeError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 0
        print(f"simstudy {chosen}: {error}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    except KeyboardInterrupt:
        print("\nStopped. The same command carries on from what is stored.", file=sys.stderr)
        return 130
    finally:
        signal.signal(signal.SIGTERM, usual)


def _top_parser() -> argparse.ArgumentParser:
    listing = "\n".join(f"  {name:9}{summary}" for name, summary in COMMANDS.items())
    parser = argparse.ArgumentParser(
        prog="simstudy",
        usage="simstudy COMMAND [arguments]",
        description="Monte Carlo studies of shrinkage and high-dimensional regression.\n\n"
        f"commands:\n{listing}",
        epilog="examples:\n  simstudy run\n  simstudy run dgp=sparse dgp.p=20,500 replications=200"
        "\n  simstudy verify 28.12\n  simstudy run --help",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("command", choices=COMMANDS, metavar="COMMAND", help=argparse.SUPPRESS)
    parser.add_argument("--version", action="version", version=f"simstudy {__version__}")
    return parser
