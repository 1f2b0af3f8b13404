"""The errors that simstudy raises on purpose. Each message names a cause and a fix."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class SimstudyError(Exception):
    """The base of them all."""


class InputError(SimstudyError, ValueError):
    """Bad input, refused before any work is done."""


class OptionError(InputError):
    """A bad value of one setting."""

    def __init__(self, key: str, problem: str) -> None:
        super().__init__(key, problem)
        self.key, self.problem = key, problem

    def __str__(self) -> str:
        return f"{self.key} {self.problem}"


class UsageError(InputError):
    """A mistake in what a user's function takes or returns, which stops a run at its first draw."""


class FitError(SimstudyError):
    """An estimator has no trustworthy answer on these data."""


class RunError(SimstudyError):
    """A run cannot go on. What it has finished is in the store."""


@contextmanager
def within(prefix: str) -> Iterator[None]:
    """Give a setting's errors its full dotted name."""
    try:
        yield
    except OptionError as error:
        raise OptionError(f"{prefix}.{error.key}", error.problem) from None


def suggest(word: object, choices: Iterable[str]) -> str:
    """The sentences that follow a complaint about an unknown word."""
    by_lower_case = {choice.lower(): choice for choice in choices}
    if not by_lower_case:
        return "There is nothing to choose from here."
    nearest = get_close_matches(str(word).lower(), by_lower_case, n=1, cutoff=0.5)
    guess = f"Did you mean {by_lower_case[nearest[0]]!r}? " if nearest else ""
    listed = list(by_lower_case.values())
    return f"{guess}The choices are {', '.join(listed[:30])}{', …' if listed[30:] else ''}."
