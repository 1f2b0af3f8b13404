"""The relaxed Lasso."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from simstudy.core.arrays import Indices, Matrix, Vector, squared_norms
from simstudy.core.draws import Cache, Sample
from simstudy.core.errors import InputError
from simstudy.core.fits import CoefficientPath, Curve, Fits
from simstudy.core.options import Share
from simstudy.estimators.candidates import ROWS_AT_ONCE, Criterion, LinearCandidates
from simstudy.estimators.grids import continued_downwards
from simstudy.estimators.paths import LassoCandidates, lasso_candidates
from simstudy.estimators.scaling import Scaled
from simstudy.estimators.tuning import Penalised, PenaltyOption, Proportions
from simstudy.solvers.refits import refits


class RelaxedCandidates(LinearCandidates):
    """γ·Lasso + (1 − γ)·least squares on its support, at any penalty.

    The families of different γ are mixtures of the same two fits, which they keep in `work`.
    """

    def __init__(self, lasso: LassoCandidates, gamma: float, work: Cache) -> None:
        super().__init__(lasso.sample)
        self.lasso, self.gamma, self.work = lasso, gamma, work

    def search(self, criterion: Criterion, data: Sample) -> Curve:
        # The refits are flat between knots, so only the Lasso can tell how far down to go.
        def grid() -> Vector:
            unrelaxed = RelaxedCandidates(self.lasso, 1.0, self.work)
            score = partial(criterion.score, unrelaxed, data=data)
            return continued_downwards(score, self.lasso.default_grid()).settings

        return criterion.score(self, self.work.shared(("grid", criterion.key), grid), data)

    def solve(self, settings: Vector) -> Matrix:
        lasso = self.lasso.coefficients(settings)
        key = "refits", settings.tobytes()
        refit = self.work.shared(key, lambda: _refits(self.sample, lasso))
        return self.gamma * lasso + (1 - self.gamma) * refit

    def fold_errors(self, settings: Vector, folds: Sequence[Indices]) -> Matrix:
        key = "moments", *(rows.tobytes() for rows in folds)
        known = self.work.shared(key, dict[float, Matrix])  # by penalty, as the grid may grow
        penalties = settings.tolist()
        if new := [penalty for penalty in penalties if penalty not in known]:
            moments = np.array([self._moments(np.array(new), rows) for rows in folds])
            known.update(zip(new, moments.T, strict=True))
        lasso, mixed, refit = np.array([known[penalty] for penalty in penalties]).transpose(1, 2, 0)
        gamma, rest = self.gamma, 1 - self.gamma
        errors: Matrix = gamma**2 * lasso + 2 * gamma * rest * mixed + rest**2 * refit
        return errors

    def _moments(self, settings: Vector, rows: Indices) -> Matrix:
        """Return a'a, a'b and b'b, for the held-out errors a of the Lasso and b of its refit."""
        training, Z, y = self.sample.split(rows)
        lasso = self.lasso.refitted(training, settings)
        used = np.flatnonzero(lasso.any(axis=0))
        Z, lasso = Z[:, used], lasso[:, used]
        refit, sums = _refits(training.only(used), lasso), np.zeros((3, len(settings)))
        for start in range(0, len(y), ROWS_AT_ONCE):
            some = slice(start, start + ROWS_AT_ONCE)
            a, b = y[some] - lasso @ Z[some].T, y[some] - refit @ Z[some].T
            sums += squared_norms(a), np.einsum("ij,ij->i", a, b), squared_norms(b)
        return sums


def _refits(sample: Scaled, coef: Matrix) -> Matrix:
    return refits(sample.columns.Z, sample.y, sample.columns.spectrum.centred, coef != 0)


@dataclass(frozen=True)
class RelaxedLasso(Penalised):
    """The relaxed Lasso: gamma·Lasso + (1 − gamma)·least squares on the Lasso's support.

    The rule picks the penalty and gamma together, and `fit.numbers["gamma"]` is its choice.

    Args:
        penalty: The Lasso's penalty, or a rule: "cv", "1se", "validation", "oracle", "aic",
            "bic", "ebic" or "gcv". At a fixed penalty, "cv" chooses among several gammas.
        gamma: A number in [0, 1], or a list to choose from. 1 is the Lasso, and 0 is post-Lasso.
        grid: The penalties that a rule chooses from, used as given.
        folds: The number of folds of "cv" and "1se", or each row's fold.
        intercept: Whether to fit an intercept, which is never penalised.
        standardize: Whether to scale the columns to variance 1 before they are penalised.

    Example:
        >>> import simstudy
        >>> X = [[-1, -1], [-1, 1], [1, -1], [1, 1]]
        >>> print(simstudy.RelaxedLasso(8, gamma=0.5).fit(X, [-3.5, -2.5, 2.5, 3.5]).coef.round(2))
        [2.5 0. ]
    """

    penalty: PenaltyOption = "cv"
    gamma: Share | Proportions = (0.0, 0.25, 0.5, 0.75, 1.0)

    @property
    def rule_name(self) -> str | None:
        return super().rule_name or ("cv" if isinstance(self.gamma, tuple) else None)

    @property
    def further_numbers(self) -> tuple[str, ...]:
        return ("gamma",)

    def fit_block(self, data: Sample) -> Fits:
        lasso = lasso_candidates(data, self.intercept, self.standardize)
        work = data.shared(("relaxed", lasso), Cache)
        gammas = self.gamma if isinstance(self.gamma, tuple) else (self.gamma,)
        families = [RelaxedCandidates(lasso, gamma, work) for gamma in gammas]
        best, penalty, curve = self.choose(families, data)
        coef = families[best].solve(np.array([penalty]))
        return lasso.sample.fits(
            coef, penalty=penalty, curve=curve, numbers={"gamma": gammas[best]}
        )

    def _path(self, data: Sample, penalties: Vector | None) -> CoefficientPath:
        if not isinstance(self.gamma, float):
            raise InputError("A path has one gamma: give a single number.")
        lasso = lasso_candidates(data, self.intercept, self.standardize)
        unrelaxed = lasso.as_path(penalties)
        coef = RelaxedCandidates(lasso, self.gamma, Cache()).solve(unrelaxed.penalties)
        return lasso.sample.path(unrelaxed.penalties, coef, unrelaxed.tau)
