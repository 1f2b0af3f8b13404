"""A user's function as a DGP."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from simstudy.core.arrays import Matrix, Vector, as_matrix, as_vector, read_only
from simstudy.core.draws import Regressors, Sample
from simstudy.core.errors import InputError, OptionError
from simstudy.core.streams import Stream
from simstudy.core.truth import Block, RegressionTruth, Truth
from simstudy.core.user_code import own_global_generators
from simstudy.core.weights import Identity, Weight
from simstudy.dgp.base import DGP
from simstudy.dgp.covariances import given_covariance


@dataclass(frozen=True, eq=False)
class CustomDGP(DGP):
    """function(rng) returns (X, y, beta), or (X, y, beta, Sigma) to weight the loss by Sigma.

    Each draw carries its own truth, so beta may be random. The first draw stands for the study.
    """

    function: Any

    def check(self) -> None:
        if not callable(self.function):
            raise OptionError("function", "must be a function: rng -> (X, y, beta).")

    def truth(self, seed: int) -> Truth:
        return self._replication(seed, 0).truth

    def draw(self, truth: Truth, seed: int, block: int) -> Block:
        draws = self._replication(seed, block)
        if draws.truth.p != truth.p:
            raise InputError(
                f"The DGP {self._name} gave X {truth.p} columns in replication 0 but"
                f" {draws.truth.p} in replication {block}: it must always give the same number."
            )
        return draws

    def memory(self) -> int:
        """Unknown until the function has run."""
        return 0

    def describe(self) -> str:
        options = getattr(self.function, "keywords", {})
        listed = ", ".join(f"{name}={value!r}" for name, value in options.items())
        return f"Regression data from the function {self._name}({listed})."

    @property
    def _name(self) -> str:
        function = getattr(self.function, "func", self.function)
        return getattr(function, "__name__", type(function).__name__)

    def _replication(self, seed: int, replication: int) -> Block:
        place = f"The DGP {self._name}, in replication {replication},"
        try:
            with own_global_generators(seed, replication, role=0):
                returned = self.function(Stream.USER_DGP.generator(seed, replication))
        except Exception as error:
            raise InputError(f"{place} raised {type(error).__name__}: {error}") from error
        try:
            X, y, beta, weight = _checked(returned)
        except InputError as error:
            raise InputError(f"{place} returned something unusable. {error}") from None
        truth = RegressionTruth(coef=beta, weight=weight, n=len(X))
        return Block(Sample(Regressors(X), y[None], seed=seed, first=replication), truth)


def _checked(returned: object) -> tuple[Matrix, Vector, Vector, Weight]:
    wanted = "It must return (X, y, beta) or (X, y, beta, Sigma)"
    if not isinstance(returned, tuple | list):
        raise InputError(f"{wanted}, not {type(returned).__name__}.")
    if len(returned) not in (3, 4):
        raise InputError(f"{wanted}, not {len(returned)} values.")
    X = as_matrix(returned[0], "X")
    n, p = X.shape
    y, beta = as_vector(returned[1], "y", n), as_vector(returned[2], "beta", p)
    weight: Weight = Identity(p)
    if len(returned) == 4:
        Sigma = as_matrix(returned[3], "Sigma")
        if Sigma.shape not in ((p, p), (p, 1)):
            raise InputError(f"Sigma must be {p} × {p} or its diagonal, but is {Sigma.shape}.")
        weight = _weight(Sigma.tobytes(), p)
    # Copies, since the function may fill the same arrays again.
    return read_only(X.copy()), read_only(y.copy()), read_only(beta.copy()), weight


@lru_cache(maxsize=1)  # most functions return one Sigma every time, and factorising it costs p³
def _weight(entries: bytes, p: int) -> Weight:
    Sigma = np.frombuffer(entries)
    Sigma = Sigma if len(Sigma) == p else Sigma.reshape(p, p)
    return given_covariance(Sigma, "Sigma", singular_allowed=True)
