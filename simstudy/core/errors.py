"""The errors that simstudy raises on purpose. Each message names a cause and a fix."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class SimstudyError(Exception):
    """The base of every error that simstudy raises on purpose. Its message names the cause.

    Example:
        >>> import simstudy
        >>> try:
        ...     simstudy.load("no_such_folder")
        ... except simstudy.SimstudyError as error:
        ...     print(type(error).__name__)
        InputError
    """


class InputError(SimstudyError, ValueError):
    """An option, a study or a data set was refused before any work was done.

    Example:
        >>> import simstudy
        >>> try:
        ...     simstudy.Lasso(penalty=-1)
        ... except simstudy.InputError as error:
        ...     print(error)
        penalty is -1, but it should be greater than or equal to 0.
    """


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
    """An estimator has no trustworthy answer on these data. A study counts it as a failed fit.

    Example:
        >>> import simstudy
        >>> X = [[1, 2], [2, 4], [3, 6], [4, 8], [5, 10]]  # one column is twice the other
        >>> try:
        ...     simstudy.Pretest().fit(X, [1, 3, 2, 4, 6])
        ... except simstudy.FitError as error:
        ...     print(str(error).partition(":")[0])
        OLS's covariance is singular, so there is no Wald statistic
    """


class RunError(SimstudyError):
    """A run cannot go on. What it has finished is stored, and the same call carries on from there.

    Example:
        >>> import os, simstudy
        >>> try:
        ...     simstudy.run(estimator={"fatal": lambda X, y: os._exit(1)}, dgp="sparse", jobs=1)
        ... except simstudy.RunError as error:
        ...     print(str(error).partition(" on ")[0])
        The worker dies whenever it runs fatal
    """


@contextmanager
def within(prefix: str) -> Iterator[None]:
    """Give a setting's errors its full dotted name."""
    try:
        yield
    except OptionError as error:
        raise OptionError(f"{prefix}.{error.key}", error.problem) from None


def suggest(word: object, choices: Iterable[str]) -> str:
    """The sentences that follow a complaint about an unknown word."""
    if not (listed := list({choice.lower(): choice for choice in choices}.values())):
        return "There is nothing to choose from here."
    shown = ", ".join(listed[:30]) + (", …" if listed[30:] else "")
    return f"{did_you_mean(word, listed)} The choices are {shown}.".lstrip()


def did_you_mean(word: object, choices: Iterable[str]) -> str:
    """Return the question that names the nearest choice, or nothing if none is near."""
    by_lower_case = {choice.lower(): choice for choice in choices}
    nearest = get_close_matches(str(word).lower(), by_lower_case, n=1, cutoff=0.5)
    return f"Did you mean {by_lower_case[nearest[0]]!r}?" if nearest else ""
