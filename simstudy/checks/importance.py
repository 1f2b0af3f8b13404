"""Importance sampling near the origin, where the Stein rule's loss explodes.

With u = V^(−1/2)·θ̂ ~ N(μ, I) and Q = u'u, a draw comes from one of three laws:

- the true one, which keeps every weight below 1/TRUE;
- N(sμ, sI), with s such that E[Q] = K − 2: the likeliest way for the positive part to bind;
- a uniform direction and a uniform radius. Its density grows like Q^(−(K−1)/2), which cancels
  the 1/Q in the loss, so the weighted loss has all its moments even at K = 3.
"""

import math
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from simstudy.checks.simulation import Simulation
from simstudy.core.arrays import Matrix, Vector, read_only, squared_norms
from simstudy.core.draws import Means
from simstudy.core.fits import Fits
from simstudy.core.streams import Stream
from simstudy.core.truth import Block, MeansTruth, Truth
from simstudy.dgp.base import DGP
from simstudy.dgp.normal_means import NormalMeans
from simstudy.measures.settings import Measures, Metric

TRUE, PULLED, RADIAL = 0.5, 0.3, 0.2  # the laws' shares


def near_origin(dgp: NormalMeans, seed: int) -> Simulation:
    """Return an importance-sampled simulation whose risks are those under `dgp`."""
    measures = Measures(metrics=(("weighted_loss", WeightedLoss()),))
    return Simulation(NearOrigin(dgp), seed, measures, "weighted_loss")


@dataclass(frozen=True)
class NearOrigin(DGP):
    """The draws of `target`, with some of them moved towards zero."""

    target: NormalMeans

    @property
    def block_size(self) -> int:
        return self.target.block_size

    def truth(self, seed: int) -> Truth:
        return self.target.truth(seed)

    def draw(self, truth: Truth, seed: int, block: int) -> Block:
        data = self.target.draw(truth, seed, block).data
        assert isinstance(data, Means)
        whiten, _, s = _geometry(truth)
        errors = data.values - truth.coef
        law, radius = Stream.USER_DGP.generator(seed, block).random((2, len(data)))
        which = [law < TRUE, law < TRUE + PULLED]
        onto_radius = (1 - radius) * np.sqrt(truth.p / squared_norms(errors @ whiten))
        errors *= np.select(which, [1.0, math.sqrt(s)], onto_radius)[:, None]
        errors += np.outer(truth.coef, np.select(which, [1.0, s], 0.0)).T
        return Block(replace(data, values=read_only(errors)), truth)

    def memory(self) -> int:
        return 2 * self.target.memory()

    def describe(self) -> str:
        return f"{self.target.describe()} Importance-sampled near the origin."


@dataclass(frozen=True)
class WeightedLoss(Metric):
    has_all_moments = True

    def score(self, draws: Block, fits: Fits) -> Vector:
        truth = draws.truth
        loss: Vector = squared_norms(truth.weight.root(fits.coef - truth.coef)) * weights(draws)
        return loss


@lru_cache(maxsize=1)  # every estimator is scored on the same block
def weights(draws: Block) -> Vector:
    """Return the true density over the mixture's."""
    assert isinstance(draws.data, Means)
    K, (whiten, mu, s) = draws.truth.p, _geometry(draws.truth)
    u = draws.data.values @ whiten
    Q, noncentrality = squared_norms(u), mu @ mu
    # The logarithms of the other two densities over the true one.
    pulled = ((1 - s) * (noncentrality - Q / s) - K * math.log(s)) / 2
    constant = math.lgamma(K / 2) + (K / 2 - 1) * math.log(2) - math.log(K) / 2
    radial = constant + (Q + noncentrality - (K - 1) * np.log(Q)) / 2 - u @ mu
    radial[Q > K] = -np.inf
    with np.errstate(over="ignore"):
        ratio: Vector = 1 / (TRUE + PULLED * np.exp(pulled) + RADIAL * np.exp(radial))
    return ratio


@lru_cache(maxsize=1)
def _geometry(truth: MeansTruth) -> tuple[Matrix, Vector, float]:
    """Return the matrix that turns θ̂ into u, then μ, and the s that solves Ks + λs² = K − 2."""
    K, whiten = truth.p, np.linalg.inv(truth.covariance.factor()).T
    mu = truth.coef @ whiten
    return whiten, mu, 2 * (K - 2) / (K + math.sqrt(K**2 + 4 * (mu @ mu) * (K - 2)))
