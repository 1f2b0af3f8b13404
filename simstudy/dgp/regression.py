"""The linear model y = Xβ + e, put together from a design, a pattern and a noise."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial
from typing import Annotated

import numpy as np
from pydantic import Field

from simstudy.core.arrays import Matrix, Vector, read_only
from simstudy.core.draws import Regressors, Sample
from simstudy.core.errors import OptionError, within
from simstudy.core.options import Count, NonNegative, Positive
from simstudy.core.streams import Stream
from simstudy.core.truth import Block, NoiseCovariance, RegressionTruth, Truth
from simstudy.core.weights import Weight
from simstudy.dgp.base import DGP, TEST_ROWS, agreed_size, replications_per_block
from simstudy.dgp.beta import BetaPattern, Sparse
from simstudy.dgp.covariances import centred
from simstudy.dgp.noise import Clustered, Heteroskedastic, Noise, Normal
from simstudy.dgp.x import Design, Gaussian, GivenRows, GivenX, Independent, Orthonormal


@dataclass(frozen=True)
class Regression(DGP):
    """The linear model y = Xβ + e, with no intercept and noise of average variance σ².

    Args:
        n: The number of rows. By default it is the design's own, or else 100.
        p: The number of regressors. By default it is the design's own, or else 20.
        sigma: The noise level σ.
        snr: A signal-to-noise ratio. If it is set, β is rescaled so that β'Σβ/σ² equals it.
        fixed_x: Whether X is drawn once for the seed, and kept in every replication.
        x: The design, such as `AR1(0.5)`.
        beta: The pattern of the coefficients, such as `Sparse(5)`.
        noise: The law of e, such as `StudentT(5)`.
        validation: How many further rows are drawn when a tuning rule asks. By default it is n.

    Example:
        >>> import simstudy
        >>> dgp = simstudy.Regression(n=50, p=3, snr=8, beta=simstudy.Sparse(2))
        >>> dgp.truth(seed=1).coef.round(2)
        array([2., 2., 0.])
    """

    n: Annotated[Count, Field(ge=2)] | None = None
    p: Count | None = None
    sigma: Annotated[Positive, Field(le=1e50)] = 1.0  # squared losses must stay finite
    snr: NonNegative | None = None
    fixed_x: bool = False
    x: Design = field(default=Independent())
    beta: BetaPattern = field(default=Sparse())
    noise: Noise = field(default=Normal())
    validation: Count | None = None

    @property
    def is_fixed(self) -> bool:
        """Whether every replication has the same X."""
        return self.fixed_x or isinstance(self.x, GivenX)

    @cached_property
    def shape(self) -> tuple[int, int]:
        """The sizes n and p. Resampling can make any number of rows from a table."""
        rows, columns = self.x.shape
        n = agreed_size("n", self.n, rows if self.is_fixed else None, "the fixed x", rows or 100)
        return n, agreed_size("p", self.p, columns, "x", 20)

    def check(self) -> None:
        n, p = self.shape
        self.x.check_shape(n, p)
        with within("beta"):
            self.beta.check_length(p)
            if self.snr is not None and isinstance(self.beta, Sparse):
                self.beta.refuse_unused("when snr sets the size of β", "value")
        with within("noise"):
            self.noise.check_length(n)
        if self.snr and self.beta.is_zero:
            raise OptionError("snr", "cannot be reached when β is zero: leave it unset (snr=null).")
        if self._clustered_x and not isinstance(self.noise, Clustered):
            raise OptionError("x.cluster_rho", "needs clusters: choose the clustered noise.")
        if isinstance(self.noise, Heteroskedastic) and not self.x.first_column(p)[1]:
            raise OptionError(
                "noise", "varies with the first regressor, which is constant: put another first."
            )

    @cached_property
    def block_size(self) -> int:
        """The number of replications that are drawn together."""
        shared = self.is_fixed and not self.beta.is_redrawn  # a block has one X and one truth
        return replications_per_block(max(self.shape)) if shared else 1

    def memory(self) -> int:
        n, p = self.shape
        fitting = 6 * n * p + 4 * min(n, p) ** 2
        return 8 * (self.x.stored_numbers() + fitting + 6 * self.block_size * (n + p))

    def truth(self, seed: int) -> RegressionTruth:
        n, p = self.shape
        clusters = self.noise.clusters(n)
        clusters = None if clusters is None else read_only(clusters)
        fixed, fixed_noise = None, None
        if self.is_fixed:
            X, weight = _fixed_design(self.x, n, p, seed, self.noise if self._clustered_x else None)
            fixed, fixed_noise = Regressors(X, clusters), self._noise_covariance(X)
        else:
            weight = self.x.row_covariance(p)
        return RegressionTruth(
            coef=read_only(self._coefficients(weight, seed, 0)),
            weight=weight,
            noise_moments=self.noise.moments,
            no_validation=None,
            n=n,
            mean_x=self.x.row_mean(p) if fixed is None else fixed.X.mean(axis=0),
            sigma=self.sigma,
            clusters=clusters,
            fixed=fixed,
            fixed_noise=fixed_noise,
            # Correlated rows keep the heavy tails of least squares, but not its exact risk.
            gaussian_x=isinstance(self.x, Gaussian) and not self.is_fixed,
            orthonormal_x=isinstance(self.x, Orthonormal),
            redrawn=self.beta.is_redrawn,
            spherical_noise=self.noise.spherical and not self._clustered_x,
        )

    def draw(self, truth: Truth, seed: int, block: int) -> Block:
        assert isinstance(truth, RegressionTruth)
        truth, regressors = self.truth_in(truth, seed, block), self.regressors(truth, seed, block)
        rng = Stream.NOISE.generator(seed, block, truth.n)
        Y = self.errors(truth, regressors.X, rng, self.block_size)
        Y += regressors.X.dot(truth.coef)
        validation = partial(self._validation, truth, seed)
        first = block * self.block_size
        return Block(
            Sample(regressors, read_only(Y), seed=seed, first=first, draw_validation=validation),
            truth,
        )

    def truth_in(self, truth: RegressionTruth, seed: int, replication: int) -> RegressionTruth:
        """Return one replication's truth under this seed: the study's, unless β is redrawn."""
        if not truth.redrawn:
            return truth
        return replace(truth, coef=read_only(self._coefficients(truth.weight, seed, replication)))

    def regressors(self, truth: RegressionTruth, seed: int, block: int) -> Regressors:
        """Return the X of one block, given the truth and the seed."""
        if truth.fixed:
            return truth.fixed
        X = self.x.draw(Stream.X.generator(seed, block, *self.shape), *self.shape, truth.clusters)
        return Regressors(read_only(np.ascontiguousarray(X)), truth.clusters)

    def errors(
        self, truth: RegressionTruth, X: Matrix, rng: np.random.Generator, count: int = 1
    ) -> Matrix:
        """Return `count` independent draws from rng of e given X and the truth, one in each row."""
        errors = self.noise.shocks(rng, (count, truth.n))
        errors *= (truth.fixed_noise or self._usual_noise or self._noise_covariance(X)).sd
        return errors

    def further_rows(
        self, truth: RegressionTruth, rng: np.random.Generator, rows: int, equations: int = 1
    ) -> tuple[Matrix, Matrix]:
        """Return new rows of X, and their errors in so many equations, from rng and the truth.

        Whole samples of n rows are put end to end, since a design or a noise may need exactly n.
        """
        n, p = self.shape
        designs, errors = [], []
        for _ in range(math.ceil(rows / n)):
            X = truth.fixed.X if truth.fixed else self.x.draw(rng, n, p, truth.clusters)
            designs.append(X)
            errors.append(self.errors(truth, X, rng, equations))
        return read_only(np.vstack(designs)[:rows]), np.hstack(errors)[:, :rows]

    def test_rows(self, truth: Truth, seed: int, replication: int) -> tuple[Matrix, Vector]:
        assert isinstance(truth, RegressionTruth)
        rng = Stream.TEST.generator(seed, replication, *self.shape)
        X = truth.fixed.X if truth.fixed else self.further_rows(truth, rng, TEST_ROWS)[0]
        return X, X @ self.truth_in(truth, seed, replication).coef

    def _validation(self, truth: RegressionTruth, seed: int, replication: int) -> Sample:
        rng = Stream.VALIDATION.generator(seed, replication, *self.shape)
        X, errors = self.further_rows(truth, rng, self.validation or truth.n)
        Y = read_only(X @ truth.coef + errors)
        return Sample(Regressors(X), Y, seed=seed, first=replication)

    def caveats(self) -> list[str]:
        caveats = []
        vanishes = self.beta.is_zero or self.snr == 0
        if self.beta.is_random and not self.beta.is_redrawn and not vanishes:
            caveats.append(
                "The random β is drawn once for the seed, so the results and their Monte Carlo"
                " errors hold for that β alone. To average over β, set dgp.beta.redraw=true."
            )
        if self.fixed_x and not isinstance(self.x, GivenRows):
            caveats.append(
                "The fixed X is drawn once for the seed, so the results and their Monte Carlo"
                " errors hold for that X alone."
            )
        return caveats

    def describe(self) -> str:
        n, p = self.shape
        snr = "" if self.snr is None else f", signal-to-noise ratio {self.snr:g}"
        return (
            f"Linear regression with n = {n}, p = {p}{snr} and σ = {self.sigma:g}:"
            f" {self.describe_parts()}."
        )

    def describe_parts(self) -> str:
        """Return the design, the pattern and the noise in words."""
        drawn = "held fixed" if self.is_fixed else "drawn anew each time"
        return f"{self.x.describe()}, {drawn}; {self.beta.describe()}; {self.noise.describe()}"

    @property
    def _clustered_x(self) -> bool:
        return isinstance(self.x, Gaussian) and self.x.cluster_rho > 0

    def _coefficients(self, weight: Weight, seed: int, replication: int) -> Vector:
        beta = self.beta.coefficients(weight.size, seed, replication)
        if self.snr is None:
            return beta
        if self.snr == 0:
            return np.zeros_like(beta)
        signal = weight.form(beta)
        if not signal > 0:
            raise OptionError("snr", "cannot be reached, as Xβ is constant: change beta or x.")
        return beta * (self.sigma * math.sqrt(self.snr / signal))

    @cached_property
    def _usual_noise(self) -> NoiseCovariance | None:
        """Ω, unless it depends on X."""
        if isinstance(self.noise, Heteroskedastic):
            return None
        return self._noise_covariance(np.empty((self.shape[0], 1)))

    def _noise_covariance(self, X: Matrix) -> NoiseCovariance:
        z = X[:, 0]
        if isinstance(self.noise, Heteroskedastic):
            z = centred(z) if self.is_fixed else z
            mean, sd = (0.0, z.std()) if self.is_fixed else self.x.first_column(X.shape[1])
            z = (z - mean) / sd
        relative = self.noise.covariance(z)
        return replace(relative, sd=self.sigma * relative.sd)


@lru_cache(maxsize=1)  # the neighbours in a sweep mostly share their X
def _fixed_design(
    design: Design, n: int, p: int, seed: int, grouping: Noise | None
) -> tuple[Matrix, Weight]:
    clusters = grouping.clusters(n) if grouping else None
    X, weight = design.fixed(Stream.X.generator(seed, 0, n, p), n, p, clusters)
    return read_only(np.ascontiguousarray(X)), weight
