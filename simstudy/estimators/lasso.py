"""The Lasso, and least squares on the columns that it selects."""

from dataclasses import KW_ONLY, dataclass, fields, replace
from statistics import NormalDist
from typing import Any, Literal

import numpy as np

from simstudy.core.arrays import Vector
from simstudy.core.draws import Sample
from simstudy.core.errors import OptionError
from simstudy.core.fits import Curve, Fits, Path
from simstudy.core.options import NonNegative, NonNegatives
from simstudy.core.truth import Tail, Truth
from simstudy.estimators import tuning
from simstudy.estimators.least_squares import least_squares
from simstudy.estimators.linear import Errors
from simstudy.estimators.scaling import Scaled, scaled
from simstudy.solvers.ridge_path import RidgePath
from simstudy.solvers.sparse.path import SparsePath
from simstudy.solvers.subsets import most_correlated

PLUGIN_ROUNDS = 15


def sparse_path(
    sample: Scaled, ridge_weight: float, weights: Vector | None, many_fits: bool
) -> SparsePath:
    spectrum = sample.columns.spectrum
    # All of Z'Z in one product beats screening, if a fair share will be needed.
    whole = spectrum.p <= min(150, 4 * spectrum.n) or (many_fits and spectrum.p <= spectrum.n)
    gram = spectrum.gram if whole else None
    return SparsePath(spectrum.Z, sample.y, spectrum.centred, ridge_weight, weights, gram)


def cross_validate(
    options: tuning.Penalised,
    data: Sample,
    ridge_weight: float = 0.0,
    weights: tuple[float, ...] | None = None,
) -> tuple[SparsePath, Curve]:
    """The K-fold curve. Estimators with the same settings share it."""

    def compute() -> tuple[SparsePath, Curve]:
        as_array = None if weights is None else np.array(weights)
        path = sparse_path(options.scaled(data), ridge_weight, as_array, many_fits=True)
        criterion = tuning.k_fold(path, options.held_out_rows(data))
        return path, options.search(
            criterion, lambda: tuning.continued_downwards(criterion, path.default_grid())
        )

    settings = options.folds, options.grid, options.intercept, options.standardize
    return data.shared(("sparse curve", ridge_weight, weights, settings), compute)


def plugin_factor(n: int, p: int) -> float:
    """2c√n·Φ⁻¹(1 − γ/2p), with c = 1.1 and γ = 0.1/log n (Belloni, Chernozhukov and Hansen)."""
    return float(-2.2 * np.sqrt(n) * NormalDist().inv_cdf(0.1 / np.log(n) / (2 * p)))


@dataclass(frozen=True)
class Lasso(tuning.Penalised):
    """The Lasso: minimises ‖y − a − Xβ‖² + penalty·Σ wⱼ|βⱼ|.

    The penalty is a number or a rule: "cv" (K-fold, the default), "1se" or "plugin". Or give
    `tau`, to minimise the sum of squares subject to Σ wⱼ|βⱼ| ≤ tau.
    """

    penalty: NonNegative | Literal["cv", "1se", "plugin"] | None = None
    _: KW_ONLY
    tau: NonNegative | None = None
    weights: NonNegatives | None = None  # wⱼ, used as given; zero leaves a column unpenalised

    @property
    def rule(self) -> Any:
        return tuning.rule_of(self.penalty, self.tau, "cv")

    def check(self) -> None:
        self.check_rule(self.rule)

    def obstacle(self, n: int, p: int) -> str | None:
        if self.weights is not None and len(self.weights) != p:
            raise OptionError("weights", f"has {len(self.weights)} values, but p = {p}.")
        return super().obstacle(n, p)

    def fit_block(self, data: Sample) -> Fits:
        key = tuple(getattr(self, name) for name in _LASSO)  # post-Lasso shares this fit
        return data.shared(key, lambda: self._fit(data))

    def tail(self, truth: Truth) -> Tail:
        return self.unpenalised.tail(truth) if self.rule == 0 else super().tail(truth)

    def path(self, X: Any, y: Any, penalties: Any = None) -> Path:
        """The fits at these penalties, or at every knot: between knots the path is linear."""
        sample, penalties = (
            self.scaled(self.sample(X, y)),
            self.grid if penalties is None else penalties,
        )
        weights = self._weights(sample)
        path = sparse_path(sample, 0.0, weights, many_fits=True)
        if penalties is None:
            grid, coef = path.knots()
        else:
            grid = tuning.falling(penalties)
            coef = path.coefficients(grid)
        return sample.path(grid, coef, np.abs(coef) @ weights)

    def _weights(self, sample: Scaled) -> Vector:
        return (
            np.ones(sample.columns.spectrum.p) if self.weights is None else np.array(self.weights)
        )

    def _fit(self, data: Sample) -> Fits:
        sample, penalty, curve = self.scaled(data), self.rule, None
        spectrum = sample.columns.spectrum
        if penalty == "plugin":
            return self._plugin(sample)
        if penalty in tuning.K_FOLD:
            path, curve = cross_validate(self, data, weights=self.weights)
            penalty = tuning.chosen_penalty(curve, penalty)
        else:
            path = sparse_path(sample, 0.0, self._weights(sample), many_fits=False)
        if penalty == "tau":
            penalty, beta = path.constrained(self.tau or 0.0)
            return sample.fits(beta[None], penalty=penalty)
        if penalty == 0 and len(spectrum.d) == spectrum.p:  # unique, and found without squaring Z
            coef = RidgePath(spectrum, sample.y).polished(np.zeros(1))
            return sample.fits(coef, penalty=0.0, curve=curve)
        return sample.fits(path.coefficients(np.array([penalty])), penalty=penalty, curve=curve)

    def _plugin(self, sample: Scaled) -> Fits:
        """Loadings √mean(xⱼ²e²), with e from post-Lasso, until the selection repeats itself."""
        Z, y, weights = sample.columns.Z, sample.y, self._weights(sample)
        n, p = Z.shape
        factor, squares = plugin_factor(n, p), Z**2
        # Starting from y itself would overstate the noise, and could select nothing for good.
        selected = most_correlated(Z, y, min(5, (n - 1) // 2))
        seen: set[bytes] = set()
        while selected.tobytes() not in seen and len(seen) < PLUGIN_ROUNDS:
            seen.add(selected.tobytes())
            refit = sample.columns.only(selected).spectrum
            residual = y - refit.Z @ refit.solve(sample.Y, 0.0)[0]
            # After a perfect fit, a small floor keeps round-off from being selected.
            noise = np.maximum(residual**2, 1e-20 * np.mean(y**2))
            loadings = weights * np.sqrt(noise @ squares / n)
            path = sparse_path(sample, 0.0, loadings, many_fits=False)
            coef = path.coefficients(np.array([factor]))
            selected = np.flatnonzero(coef)
        typical = loadings.sum() / (weights.sum() or 1)
        return sample.fits(coef, penalty=float(factor * typical))


@dataclass(frozen=True)
class PostLasso(Lasso):
    """Least squares on the columns that the Lasso selects. It takes the Lasso's options.

    Its standard errors ignore the selection, so its intervals cover too rarely.
    """

    _: KW_ONLY
    errors: Errors = "robust"

    def __post_init__(self) -> None:
        if isinstance(lasso := self.penalty, Lasso):  # PostLasso(Lasso(...)) takes over its options
            self.refuse_unused("beside a Lasso that has its own", *set(_LASSO) - {"penalty"})
            for name in _LASSO:
                object.__setattr__(self, name, getattr(lasso, name))
        super().__post_init__()

    def fit_block(self, data: Sample) -> Fits:
        first = super().fit_block(data)
        sample = scaled(data, self.intercept, standardize=True)
        refit = least_squares(sample, self.errors, np.flatnonzero(first.coef))
        return replace(refit, penalty=first.penalty, curve=first.curve)

    def path(self, X: Any, y: Any, penalties: Any = None) -> Path:
        """The refits on the Lasso's selection at these penalties, or at its knots."""
        path, sample = super().path(X, y, penalties), self.scaled(self.sample(X, y))
        refits = (least_squares(sample, self.errors, np.flatnonzero(row)) for row in path.coef)
        coef = np.vstack([refit.coef for refit in refits])
        return sample.path(path.penalties, coef * sample.columns.scale, path.tau)


_LASSO = [option.name for option in fields(Lasso)]
