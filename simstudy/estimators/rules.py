"""The tuning rules. A method offers its candidates, and a rule picks one.

To add a rule, write one subclass of `Rule` with a `name` and a `score`. Every estimator whose
candidates it applies to then accepts that name.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np

from simstudy.core.arrays import Vector
from simstudy.core.draws import Sample
from simstudy.core.errors import FitError, InputError
from simstudy.core.fits import Curve
from simstudy.core.truth import Truth
from simstudy.estimators.candidates import Candidates, LinearCandidates, squared_errors
from simstudy.estimators.folds import Folds, held_out_rows
from simstudy.estimators.paths import RidgeCandidates
from simstudy.solvers.folds import mean_and_error
from simstudy.solvers.subsets import PERFECT

RULES: dict[str, type["Rule"]] = {}
PenaltyGrid = tuple[float, ...] | None


class Choice(NamedTuple):
    """What a rule picked."""

    family: int  # the place of the candidates among those offered
    setting: float
    curve: Curve


@dataclass(frozen=True, eq=False)
class Rule(ABC):
    """A way to pick one of a method's candidates. A subclass writes `name` and `score`."""

    name: ClassVar[str]
    needs: ClassVar[type] = Candidates  # the kind of candidates that it can score
    uses_folds: ClassVar[bool] = False
    uses_validation: ClassVar[bool] = False
    uses_truth: ClassVar[bool] = False

    folds: Folds = 10
    truth: Truth | None = None

    def __init_subclass__(cls) -> None:
        if "name" in vars(cls):
            RULES[cls.name] = cls

    @abstractmethod
    def score(self, candidates: Any, settings: Vector, data: Sample) -> Curve:
        """Return the criterion to minimise, at these settings."""

    @classmethod
    def applies_to(cls, kind: type[Candidates]) -> bool:
        return issubclass(kind, cls.needs)

    @property
    def key(self) -> Hashable:
        """Rules that have the same key have the same scores."""
        return self.name, self.folds

    def obstacle(self, n: int, p: int, intercept: bool, kind: type[Candidates]) -> str | None:
        """Return the reason why this cannot tune on n rows and p columns, if there is one."""
        return None

    def size_prices(self, n: int, p: int, intercept: bool) -> Vector | None:
        """Return prices by size, if this ranks least-squares fits by n·log(SSR) + price.

        A subset search then need not look at every size.
        """
        return None

    def pick(self, candidates: Candidates, curve: Curve) -> int:
        """Return the place on the curve that is chosen."""
        return curve.best

    def choose(
        self, families: Sequence[Candidates], data: Sample, grid: PenaltyGrid = None
    ) -> Choice:
        """Find the family of candidates with the lowest score, and pick one of them."""
        curves = [family.curve(self, data, grid) for family in families]
        best = int(np.argmin([curve.values.min() for curve in curves])) if curves[1:] else 0
        curve = curves[best]
        return Choice(best, curve.settings[self.pick(families[best], curve)].item(), curve)


class CrossValidation(Rule):
    """The least mean squared error over the held-out rows of K folds."""

    name = "cv"
    uses_folds = True

    @property
    def key(self) -> Hashable:
        return CrossValidation.name, self.folds

    def score(self, candidates: Candidates, settings: Vector, data: Sample) -> Curve:
        folds = held_out_rows(data, self.folds)
        return Curve(settings, *mean_and_error(candidates.fold_errors(settings, folds), folds))


class OneStandardError(CrossValidation):
    """The simplest candidate within one standard error of cross-validation's minimum."""

    name = "1se"

    def pick(self, candidates: Candidates, curve: Curve) -> int:
        assert curve.se is not None
        close = np.flatnonzero(curve.values <= curve.values[curve.best] + curve.se[curve.best])
        return int(close[candidates.simplest(curve.settings[close])])


class Validation(Rule):
    """The least mean squared error on independent rows."""

    name = "validation"
    uses_validation = True

    def score(self, candidates: Candidates, settings: Vector, data: Sample) -> Curve:
        rows = data.validation
        return Curve(settings, candidates.errors_on(settings, rows) / len(rows.X))


class TrueLoss(Rule):
    """The least true loss, which only a study knows."""

    name = "oracle"
    uses_truth = True

    def score(self, candidates: Candidates, settings: Vector, data: Sample) -> Curve:
        if self.truth is None:
            raise InputError('The rule "oracle" needs the truth, so it runs in studies only.')
        return Curve(settings, candidates.losses(settings, self.truth))


class LeaveOneOut(Rule):
    """The least sum of squared leave-one-out errors, which ridge has in closed form."""

    name = "loo"
    needs = RidgeCandidates

    def score(self, candidates: RidgeCandidates, settings: Vector, data: Sample) -> Curve:
        return Curve(settings, candidates.path.leave_one_out(settings))


class Mallows(Rule):
    """The least SSR + 2σ̂²·df, with σ̂² from least squares."""

    name = "mallows"
    needs = RidgeCandidates

    def obstacle(self, n: int, p: int, intercept: bool, kind: type[Candidates]) -> str | None:
        return _saturates("Mallows", n, p, intercept)

    def score(self, candidates: RidgeCandidates, settings: Vector, data: Sample) -> Curve:
        return Curve(settings, candidates.path.mallows(settings))


@dataclass(frozen=True, eq=False)
class InformationCriterion(Rule):
    """The least n·log(SSR) plus a price of complexity. A subclass writes `price`.

    Such a criterion runs away near a saturated fit, so methods that select columns are held to
    n/2 of them. That limit would ruin a dense truth. It is therefore lifted if least squares on
    all columns has degrees of freedom to spare, and an F test prefers it to the limited choice.
    """

    needs = LinearCandidates
    limited: bool = True

    @abstractmethod
    def price(self, n: int, p: int, residual_df: Vector, sizes: Vector) -> Vector:
        """Return the price of fits with these residual degrees of freedom and nonzero slopes."""

    @property
    def key(self) -> Hashable:
        return self.name, self.limited

    def obstacle(self, n: int, p: int, intercept: bool, kind: type[Candidates]) -> str | None:
        if issubclass(kind, RidgeCandidates):
            return _saturates(f"ridge by {self.name}", n, p, intercept)
        return None

    def size_prices(self, n: int, p: int, intercept: bool) -> Vector:
        sizes = np.arange(1 + min(p, n // 2 if self.limited else n - intercept))
        return self.price(n, p, n - intercept - sizes, sizes)

    def score(self, candidates: LinearCandidates, settings: Vector, data: Sample) -> Curve:
        n, p, y = candidates.spectrum.n, candidates.spectrum.p, candidates.sample.y
        ssr, sizes = candidates.ssr(settings), candidates.sizes(settings)
        if candidates.selects:  # lest round-off be selected after a perfect fit
            ssr = np.maximum(ssr, PERFECT * (y @ y))
        values = n * np.log(ssr + 1e-300) + self.price(
            n, p, candidates.residual_df(settings), sizes
        )
        if self.limited and candidates.selects:
            values[sizes > n // 2] = np.inf
        return Curve(settings, values)

    def choose(self, families: Sequence[Any], data: Sample, grid: PenaltyGrid = None) -> Choice:
        choice = super().choose(families, data, grid)
        chosen: LinearCandidates = families[choice.family]
        if self.limited and chosen.selects and _ols_is_better(chosen, choice):
            return type(self)(limited=False).choose(families, data, grid)
        if choice.curve.values.min() == np.inf:
            raise FitError(
                f"{self.name} chooses among fits with at most n/2 slopes, and there is none:"
                " offer simpler fits, or use cv."
            )
        return choice


class AIC(InformationCriterion):
    """Akaike's criterion, whose price is 2·df."""

    name = "aic"

    def price(self, n: int, p: int, residual_df: Vector, sizes: Vector) -> Vector:
        return np.asarray(2.0 * (n - residual_df))


class BIC(InformationCriterion):
    """Schwarz's criterion, whose price is log(n)·df."""

    name = "bic"

    def price(self, n: int, p: int, residual_df: Vector, sizes: Vector) -> Vector:
        return np.asarray(math.log(n) * (n - residual_df))


class ExtendedBIC(BIC):
    """Chen and Chen's criterion, which adds 2·log C(p, k) to BIC for k nonzero slopes."""

    name = "ebic"

    @classmethod
    def applies_to(cls, kind: type[Candidates]) -> bool:
        return issubclass(kind, LinearCandidates) and kind.selects

    def price(self, n: int, p: int, residual_df: Vector, sizes: Vector) -> Vector:
        steps = np.arange(sizes.max())
        log_subsets = np.append(0.0, np.log((p - steps) / (steps + 1)).cumsum())
        price: Vector = super().price(n, p, residual_df, sizes) + 2 * log_subsets[sizes]
        return price


class GeneralisedCrossValidation(InformationCriterion):
    """The least SSR/(1 − df/n)²."""

    name = "gcv"

    def obstacle(self, n: int, p: int, intercept: bool, kind: type[Candidates]) -> str | None:
        return None  # as ridge saturates, both parts of the ratio vanish together

    def price(self, n: int, p: int, residual_df: Vector, sizes: Vector) -> Vector:
        left = residual_df > 0
        return np.where(left, -2 * n * np.log(np.where(left, residual_df, n) / n), np.inf)

    def score(self, candidates: LinearCandidates, settings: Vector, data: Sample) -> Curve:
        logs = super().score(candidates, settings, data).values
        return Curve(settings, np.exp(logs / len(data.X)))


def _saturates(name: str, n: int, p: int, intercept: bool) -> str | None:
    if p + intercept < n:
        return None
    return f"{name} needs residual degrees of freedom, but p = {p} and n = {n}"


def _ols_is_better(candidates: LinearCandidates, choice: Choice) -> bool:
    """Return whether the limit binds, and an F test at 1% rejects this choice against OLS."""
    spectrum, y = candidates.spectrum, candidates.sample.y
    n, least = spectrum.n, max(5, spectrum.n / 10)
    if spectrum.p <= n // 2 or spectrum.wide:
        return False
    if (spare := n - spectrum.centred - len(spectrum.d)) < least:
        return False
    if choice.curve.values.min() == np.inf:
        return True
    from scipy.special import fdtri  # slow to import, and seldom needed

    setting = np.array([choice.setting])
    restrictions = candidates.residual_df(setting)[0] - spare
    ssr = max(squared_errors(spectrum.Z, y, spectrum.solve(y[None], 0.0))[0], PERFECT * (y @ y))
    excess = candidates.ssr(setting)[0] - ssr
    return bool(
        restrictions > 0 and excess / restrictions > fdtri(restrictions, spare, 0.99) * ssr / spare
    )
