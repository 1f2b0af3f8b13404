"""Commands that a user can paste into their own shell."""

import os
import re
import shlex
from collections.abc import Sequence


def command_line(*words: object, windows: bool = os.name == "nt") -> str:
    """Return `simstudy` and these words, quoted for a POSIX shell, or for cmd and PowerShell."""
    quote = _for_windows if windows else shlex.quote
    return " ".join(["simstudy", *(quote(str(word)) for word in words)])


def replay_command(
    arguments: Sequence[str] | None, scenario: int, label: str, replication: int
) -> str | None:
    """Return None for a study made of Python objects, which no command can name."""
    if arguments is None:
        return None
    which = "--scenario", scenario, f"--estimator={label}", "--replication", replication
    return command_line("replay", *arguments, *which)


def _for_windows(word: str) -> str:
    if re.fullmatch(r"[\w./\\:=+-]+", word):
        return word
    # No quotes keep these as text in both shells, so use PowerShell's, which may also be curly.
    if re.search(r"[$`“”„]|%[A-Za-z_].*%", word):
        return "'" + re.sub("(['‘’‚‛])", r"\1\1", word) + "'"
    # Backslashes are doubled where a quote follows them.
    return '"' + re.sub(r'(\\*)("|$)', r"\1\1\2\2", word) + '"'
