"""What every measure is. A subclass with a `name`, in any file of this package, is a measure."""

import math
import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, ClassVar, Self

from simstudy.core.arrays import Vector
from simstudy.core.truth import ExactError, Tail
from simstudy.core.weights import Identity, Weight
from simstudy.measures.columns import Columns, column, of_baseline
from simstudy.measures.group_sums import GroupedLosses
from simstudy.measures.moments import Measured, Moments
from simstudy.measures.settings import Measures

_FIRST = "losses", "selection", "estimands", "intervals", "medians"  # the order of the summary


@dataclass(frozen=True, eq=False)
class Theory:
    """What is known of one estimator's error without simulating it."""

    tail: Tail = Tail.LIGHT
    error: ExactError | None = None
    weight: Weight = field(default=Identity(0))


@dataclass(eq=False)
class MeasureContext:
    """What a measure may need to know about one estimator in one scenario."""

    settings: Measures
    estimands: Sequence[str]  # scalar ones, and the numbers of the followed coefficients
    replications: int
    main: str = "wmse"  # the scenario's main measure
    numbers: Sequence[str] = ()  # users' metrics, and further numbers that the method gave
    theory: Theory = field(default_factory=Theory)
    baseline: "MeasureContext | None" = None  # which is this very one for the baseline itself
    grouped: GroupedLosses = field(default_factory=GroupedLosses)
    second_pass: Callable[[], Iterator[Columns]] = lambda: iter(())

    def release(self) -> None:
        """Let go of what is large, once the results are known."""
        self.theory, self.grouped = Theory(), GroupedLosses()


class Measure(ABC):
    """A summary's row. A subclass sets the first four names and writes `add` and `result`."""

    name: ClassVar[str]
    title: ClassVar[str]
    description: ClassVar[str]
    needs: ClassVar[tuple[str, ...]]  # the scores that `add` receives, such as error or wmse
    of_estimand: ClassVar[bool] = False  # whether each scalar estimand has one
    on_request: ClassVar[bool] = False  # whether `measures` must name it
    against_baseline: ClassVar[bool] = False  # whether `add` also receives the baseline's scores
    ranked: ClassVar[bool] = False  # whether the least value is the best
    # It averages this power of the estimator's error (0 for neither), so it needs twice as many
    # moments to have a Monte Carlo error. Where theory is silent, the draws decide: `tail_powers`
    # has the power of each needed score that is averaged, or 0 for a score that is not tested.
    error_power: ClassVar[int] = 0
    tail_powers: ClassVar[tuple[float, ...]] = ()
    pairing: ClassVar[str | None] = None  # "mean" or "root" of its first score, if it is just that
    most_fits: float = math.inf  # it reads this many replications at most

    def __init__(self, context: MeasureContext, estimand: str | None = None) -> None:
        self.context, self.estimand = context, estimand
        self.metric = column(self.name, estimand)
        self.scores = [column(kind, estimand) for kind in self.needs]
        self.start()

    def start(self) -> None:  # noqa: B027
        """Make whatever `add` fills."""

    @abstractmethod
    def add(self, *scores: Vector) -> None:
        """Take the next replications' scores, in the order of `needs`. None is missing."""

    @abstractmethod
    def result(self) -> Measured: ...

    def exact(self, theory: Theory) -> float:
        """Return its closed form, or NaN."""
        return math.nan

    @property
    def nominal(self) -> float | None:
        """The value that a reader compares it with."""
        return None

    @property
    def heading(self) -> str:
        if self.estimand is None:
            return self.title
        return f"{self.title} ({'coefficient ' * self.estimand.isdigit()}{self.estimand})"

    @property
    def inputs(self) -> list[str]:
        return self.scores + [of_baseline(name) for name in self.scores if self.against_baseline]

    @classmethod
    def wanted(cls, context: MeasureContext) -> Iterator[Self]:
        """Yield those that the settings call for. Each is reported if its scores exist."""
        asked = not cls.on_request or cls.name in context.settings.measures
        if asked and (context.baseline or not cls.against_baseline):
            estimands: Sequence[Any] = context.estimands if cls.of_estimand else [None]
            yield from (cls(context, estimand) for estimand in estimands)

    def applies(self, columns: Container[str]) -> bool:
        return all(name in columns for name in self.inputs)


class Mean(Measure):
    """The mean of one score."""

    pairing: ClassVar[str | None] = "mean"

    def start(self) -> None:
        self.moments = Moments()

    def add(self, *scores: Vector) -> None:
        self.moments.add(scores[0])

    def result(self) -> Measured:
        return self.moments.mean


class Proportion(Mean):
    """The mean of a score that is 0 or 1."""

    def result(self) -> Measured:
        return self.moments.share


def is_proportion(measure: str | None) -> bool:
    return any(kind.name == measure and issubclass(kind, Proportion) for kind in all_measures())


@cache
def all_measures() -> list[type[Measure]]:
    """Return every measure, in the order of the summary."""
    found = (module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)]))
    modules = [import_module(f"{__package__}.{name}") for name in dict.fromkeys([*_FIRST, *found])]
    return [
        kind
        for module in modules
        for kind in vars(module).values()
        if isinstance(kind, type) and issubclass(kind, Measure)
        if kind.__module__ == module.__name__ and "name" in vars(kind)
    ]
