"""`simstudy list`: what there is to run and to choose from."""

import argparse
import shutil
import textwrap
from collections.abc import Mapping

from simstudy.core.shell import command_line


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "example:\n  simstudy list"


def execute(arguments: argparse.Namespace) -> int:
    from simstudy.checks import CHECKS
    from simstudy.config import catalogue
    from simstudy.gallery import FIGURES
    from simstudy.measures.base import all_measures

    choices = catalogue()
    sections = {
        "Studies (simstudy run NAME)": choices.studies,
        **{
            f"{group} (simstudy run {group}=NAME)": found for group, found in choices.groups.items()
        },
        f"Measures (* on request: {command_line('run', 'measures=[NAME]')})": {
            f"{kind.name}{'[…]' * kind.of_estimand}{'*' * kind.on_request}": kind.description
            for kind in all_measures()
            if kind.name
        },
        "Checks (simstudy verify NAME)": CHECKS,
        "Figures (simstudy figures NAME)": FIGURES,
    }
    print("\n\n".join(_section(title, lines) for title, lines in sections.items()))
    return 0


def _section(title: str, lines: Mapping[str, str]) -> str:
    margin = max(map(len, lines), default=0) + 4
    width = max(shutil.get_terminal_size((1000, 0)).columns, margin + 30)  # whole lines in a pipe
    indent = " " * margin
    entries = (
        textwrap.fill(f"  {name}".ljust(margin) + text, width, subsequent_indent=indent)
        for name, text in lines.items()
    )
    return "\n".join([title, *entries])
