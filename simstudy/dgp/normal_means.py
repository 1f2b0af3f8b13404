"""Normal means: an estimate θ̂ with mean θ and covariance V, in K dimensions."""

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from simstudy.core.arrays import Vector, read_only
from simstudy.core.draws import Means
from simstudy.core.errors import OptionError
from simstudy.core.options import Count, NonNegative, Numbers, Positive, Table
from simstudy.core.streams import Stream
from simstudy.core.truth import Block, MeansTruth, Truth
from simstudy.core.weights import Diagonal, Factored, Identity, Weight, inverse
from simstudy.dgp.base import DGP, agreed_size, replications_per_block
from simstudy.dgp.covariances import Correlation, given_covariance
from simstudy.dgp.noise import IID, Noise, Normal


@dataclass(frozen=True)
class NormalMeans(DGP):
    """An estimate θ̂ = θ + Fu, where FF' = V and u holds K independent shocks of variance one.

    Args:
        K: The dimension. By default it is the size of `theta` or `V`, or else 6.
        noncentrality: The value of θ'V⁻¹θ, for a θ with equal entries. It is 0 by default.
        theta: The vector θ itself, in place of `noncentrality`.
        V: The covariance, as a matrix or its diagonal, in place of `rho` and `spread`.
        rho: The correlations of V are rho^|i − j|.
        spread: The variances of V run geometrically from 1 to this.
        noise: The law of the shocks: `Normal`, `StudentT` or `Skewed`.
        scale_df: Degrees of freedom m. If they are set, estimators see V·χ²ₘ/m in place of V.

    Example:
        >>> import simstudy
        >>> simstudy.NormalMeans(K=4, noncentrality=16).truth(seed=1).coef
        array([2., 2., 2., 2.])
    """

    K: Count | None = None
    noncentrality: NonNegative | None = None
    theta: Numbers | None = None
    V: Numbers | Table | None = None
    rho: Correlation = 0.0
    spread: Positive = 1.0
    noise: Noise = field(default=Normal())
    scale_df: Count | None = None

    @cached_property
    def size(self) -> int:
        """K, wherever it comes from."""
        from_theta, from_V = (len(given) if given else None for given in (self.theta, self.V))
        if from_theta and from_V and from_theta != from_V:
            raise OptionError("theta", f"has {from_theta} entries, but V is of size {from_V}.")
        return agreed_size("K", self.K, from_theta or from_V, "theta" if from_theta else "V", 6)

    def check(self) -> None:
        _ = self.size
        if self.theta and self.noncentrality is not None:
            raise OptionError(
                "noncentrality", "follows from theta: leave it unset (noncentrality=null)."
            )
        if self.V:
            self.refuse_unused("when V is given", "rho", "spread")
            given_covariance(self.V, "V")
        if not isinstance(self.noise, IID):
            raise OptionError(
                "noise", "must be normal, Student t or skewed: V sets variances and correlations."
            )

    @property
    def block_size(self) -> int:
        return replications_per_block(self.size)

    def memory(self) -> int:
        dense = self.rho or (self.V and isinstance(self.V[0], tuple))
        return 8 * self.size * (8 * self.block_size + (6 * self.size if dense else 0))

    def truth(self, seed: int) -> MeansTruth:
        covariance = self._covariance()
        precision = inverse(covariance)
        return MeansTruth(
            coef=read_only(self._theta(precision)),
            weight=precision,
            noise_moments=self.noise.moments,
            covariance=covariance,
            normal=isinstance(self.noise, Normal),
            scale_df=self.scale_df,
        )

    def draw(self, truth: Truth, seed: int, block: int) -> Block:
        assert isinstance(truth, MeansTruth)
        K, count = self.size, self.block_size
        # Column-major, so that NumPy's inner loops run over replications and not over a small K.
        shocks = self.noise.shocks(Stream.NOISE.generator(seed, block, columns=K), (K, count)).T
        values = np.asfortranarray(truth.covariance.colour(shocks))
        values += truth.coef
        scale = None
        if m := self.scale_df:
            scale = read_only(Stream.SCALE.generator(seed, block).chisquare(m, count) / m)
        estimates = Means(
            read_only(values),
            truth.covariance,
            truth.weight,
            scale,
            m,
            seed=seed,
            first=block * count,
        )
        return Block(estimates, truth)

    def describe(self) -> str:
        theta = "a given θ" if self.theta else f"noncentrality {self.noncentrality or 0:g}"
        V = "a given V" if self.V else "V = I"
        if self.rho or self.spread != 1:
            V = f"AR(1) correlation {self.rho:g}, variances from 1 to {self.spread:g}"
        scale = ""
        if self.scale_df:
            scale = f"; the scale of V is estimated on {self.scale_df} degrees of freedom"
        return f"Means in K = {self.size} dimensions: {theta}, {V}, {self.noise.describe()}{scale}."

    def _covariance(self) -> Weight:
        K = self.size
        if self.V:
            return given_covariance(self.V, "V")
        sd = self.spread ** np.linspace(0, 0.5, K)
        if not self.rho:
            return Identity(K) if self.spread == 1 else Diagonal(K, sd)
        cholesky = np.tril(self.rho ** np.abs(np.subtract.outer(np.arange(K), np.arange(K))))
        cholesky[:, 1:] *= math.sqrt(1 - self.rho**2)
        return Factored(K, sd[:, None] * cholesky)

    def _theta(self, precision: Weight) -> Vector:
        if self.theta:
            return np.array(self.theta)
        ones = np.ones(self.size)
        return ones * math.sqrt((self.noncentrality or 0) / precision.form(ones))
