"""The `simstudy` command: arguments in, exit codes out."""

import argparse
import atexit
import gc
import io
import os
import re
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from simstudy import __version__
from simstudy.cli.arguments import HYDRA_FLAGS
from simstudy.core.errors import InputError, SimstudyError, suggest

# Each is a module here, with `configure(parser)` and `execute(arguments) -> exit code`. They import
# the rest of the package inside `execute`, so that --help is quick.
COMMANDS = {
    "run": "run a study, or a sweep of settings",
    "verify": "confirm the theorems numerically",
    "figures": "write a study's declared figures and tables, or the book's figures",
    "reproduce": "compare studies with the published numbers that they declare",
    "report": "write the HTML report and the tables of a finished study",
    "replay": "rebuild one replication, and fit it with full tracebacks",
    "clean": "list or remove the stored fits that the latest run does not use",
    "list": "list the studies, DGPs, estimators, measures, checks and figures",
    "new": "write a small study with functions of your own",
}


def main(argv: Sequence[str] | None = None) -> int:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # replications are what runs in parallel
    atexit.register(gc.freeze)  # a last search of the libraries for garbage only delays the exit
    words = list(sys.argv[1:] if argv is None else argv)
    if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.encoding.lower() != "utf-8":
        sys.stdout.reconfigure(errors="backslashreplace")  # such a stream lacks θ and λ
    if words[:1] in ([], ["help"]):
        words = [*words[1:], "--help"]
    chosen = _top_parser().parse_args(words[:1]).command
    command = import_module(f"simstudy.cli.{chosen}")
    parser = _Parser(
        prog=f"simstudy {chosen}",
        description=f"{COMMANDS[chosen][0].upper()}{COMMANDS[chosen][1:]}.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    command.configure(parser)
    arguments, unknown = parser.parse_known_intermixed_args(words[1:])
    if unknown:
        parser.error(
            _not_understood(unknown[0], takes_settings="key=value" in parser.format_usage())
        )
    usual = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return int(command.execute(arguments))
    except (SimstudyError, OSError) as error:
        if isinstance(error, BrokenPipeError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 0
        print(f"simstudy {chosen}: {_explained(error)}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    except KeyboardInterrupt as interrupt:
        again = "The same command" + ", without --fresh," * ("--fresh" in words)
        print(f"\nStopped. {again} carries on from what is stored.", file=sys.stderr)
        if str(interrupt):
            print(f"When it stopped, {interrupt}. timeout=SECONDS limits a fit.", file=sys.stderr)
        return 130
    finally:
        signal.signal(signal.SIGTERM, usual)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        message = message.removeprefix("argument COMMAND: ").rstrip(".")
        self.exit(2, f"{self.prog}: {message}. `{self.prog} --help` has examples.\n")


def _not_understood(word: str, takes_settings: bool) -> str:
    problem = f"{word} is not an argument of this command."
    if takes_settings and (advice := HYDRA_FLAGS.get(word.partition("=")[0])):
        return f"{problem} {advice}"
    if takes_settings and re.match(r"--\w", word):
        return f"{problem} Write a setting as key=value, with no dashes, as in replications=200."
    return problem


def _explained(error: Exception) -> str:
    if not (isinstance(error, OSError) and error.filename):
        return str(error)
    fix = "Work in a folder that you can write to, and copy there what you need"
    if not isinstance(error, PermissionError):
        fix = "Mend that, and give the command again"
    return f"{error.filename} cannot be used ({error.strerror}). {fix}."


def _command(word: str) -> str:
    if word not in COMMANDS:
        raise argparse.ArgumentTypeError(f"There is no command {word!r}. {suggest(word, COMMANDS)}")
    return word


def _top_parser() -> argparse.ArgumentParser:
    listing = "\n".join(f"  {name:11}{summary}" for name, summary in COMMANDS.items())
    parser = _Parser(
        prog="simstudy",
        usage="simstudy COMMAND [arguments]",
        description="Monte Carlo studies of shrinkage and high-dimensional regression.\n\n"
        f"commands:\n{listing}",
        epilog="examples:\n  simstudy run\n  simstudy run dgp=sparse dgp.p=20,500 replications=200"
        "\n  simstudy verify 28.12\n  simstudy run --help",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("command", type=_command, metavar="COMMAND", help=argparse.SUPPRESS)
    parser.add_argument("--version", action="version", version=f"simstudy {__version__}")
    return parser
