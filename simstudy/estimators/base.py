"""What every estimator is: frozen options and one method that fits a block of replications."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from simstudy.core.arrays import Matrix, as_codes, as_matrix, as_vector, column_names
from simstudy.core.draws import Data, Regressors, Sample
from simstudy.core.errors import InputError
from simstudy.core.fits import Fit, Fits, matching_rows
from simstudy.core.options import Options
from simstudy.core.outputs import Outputs
from simstudy.core.truth import ExactError, RegressionTruth, Tail, Truth
from simstudy.core.weights import Weight


@dataclass(frozen=True, eq=False)
class Method(Options, ABC):
    """Anything that a study compares. A subclass writes `fit_block` and `skip_reason`."""

    @abstractmethod
    def fit_block(self, data: Any) -> Outputs:
        """Fit a block of data. Unless `takes_blocks`, it holds one replication."""

    @abstractmethod
    def skip_reason(self, truth: Truth) -> str | None:
        """Return the reason why this does not apply to a scenario's truth, if there is one."""

    def takes_blocks(self, truth: Truth) -> bool:
        """Return whether, under this truth, `fit_block` can take many replications at once."""
        return False

    @property
    def is_oracle(self) -> bool:
        """Whether it makes use of the truth, which a report then says."""
        return False

    def with_truth(self, truth: Truth) -> "Method":
        """Return the method that runs. Only an oracle makes use of the truth."""
        return self

    @property
    def further_numbers(self) -> tuple[str, ...]:
        """The names that its outputs' `numbers` can have, as far as they are known."""
        return ()

    def with_settings(self, **settings: float) -> "Method":
        """Return the method for the settings `level` and `null_value`, if it depends on them."""
        return self

    def exact(self, truth: Truth, weight: Weight) -> ExactError | None:
        """Return the error's moments under this truth and weight, where theory gives them."""
        return None

    def tail(self, truth: Truth) -> Tail:
        """Return how many moments the loss has under this truth, as far as theory says."""
        return Tail.of(truth.noise_moments)


@dataclass(frozen=True, eq=False)
class Estimator(Method):
    """A method that estimates the coefficients. A subclass writes `fit_block`."""

    @abstractmethod
    def fit_block(self, data: Any) -> Fits: ...

    def obstacle(self, n: int, p: int) -> str | None:
        """Return the reason why this cannot be fitted to n rows and p columns, if there is one."""
        return None

    def skip_reason(self, truth: Truth) -> str | None:
        if isinstance(truth, RegressionTruth):
            reason = self.obstacle(truth.n, truth.p)
            return reason or (truth.no_validation if self.uses_validation else None)
        return "it needs regression data"

    def with_truth(self, truth: Truth) -> "Estimator":
        return self

    @property
    def uses_validation(self) -> bool:
        """Whether it is tuned on validation rows."""
        return False

    def fit(
        self, X: Any, y: Any, *, clusters: Any = None, seed: int = 0, validation: Any = None
    ) -> Fit:
        """Fit one data set.

        Args:
            X: The regressors, n rows by p columns: an array, a list or a DataFrame.
            y: The response, of length n.
            clusters: Each row's cluster. Folds keep clusters whole, and robust errors allow
                for them.
            seed: The seed that draws the folds.
            validation: Further rows, as a pair (X, y), for the rule "validation".

        Returns:
            A `Fit`, which holds the slopes, the intercept and whatever a rule chose.

        Example:
            >>> import simstudy
            >>> ridge = simstudy.Ridge("validation", grid=[0, 4, 12])
            >>> fit = ridge.fit([-1, -1, 1, 1], [-2, -2, 2, 2], validation=([-1, 1], [-1, 1]))
            >>> print(fit.penalty, fit.coef.round(2))
            4.0 [1.]
        """
        return as_fit(self.fit_block(self.sample(X, y, clusters, seed, validation)), X)

    def sample(
        self, X: Any, y: Any, clusters: Any = None, seed: int = 0, validation: Any = None
    ) -> Sample:
        """Check X, y, clusters, seed and validation, as `fit` takes them, and make them a block."""
        sample = as_sample(X, y, clusters, seed, validation, self.uses_validation)
        if reason := self.obstacle(*sample.X.shape):
            raise InputError(f"{type(self).__name__} does not apply here: {reason}.")
        return sample


@dataclass(frozen=True)
class Oracle(Estimator):
    """An infeasible benchmark, which becomes an ordinary estimator when told the truth."""

    @abstractmethod
    def with_truth(self, truth: Truth) -> Estimator: ...

    @property
    def is_oracle(self) -> bool:
        return True

    def fit_block(self, data: Data) -> Fits:
        raise InputError(f"{type(self).__name__} needs the truth, so it runs in studies only.")

    def takes_blocks(self, truth: Truth) -> bool:
        return True


def as_sample(
    X: Any, y: Any, clusters: Any, seed: int, validation: Any = None, validates: bool = False
) -> Sample:
    """Check a user's data, and return them as a block of one."""
    if not isinstance(seed, Integral) or seed < 0:
        raise InputError(f"seed is {seed!r}, but it should be a whole number, 0 or more.")
    rows = as_matrix(X, "X")
    n, p = rows.shape
    response = as_response(X, y, "y", n)
    codes = None if clusters is None else as_codes(clusters, "clusters", n)
    if codes is not None and not codes.any():
        raise InputError("clusters has a single label, but two or more are needed.")
    if validation is None:
        return Sample(Regressors(rows, codes), response, seed=seed)
    if not validates:
        raise InputError('validation has no effect unless the rule is "validation".')
    if not isinstance(validation, tuple | list) or len(validation) != 2:
        raise InputError("validation should be a pair of further rows: (X, y).")
    new_X, new_y = validation
    new_rows = matching_rows(new_X, column_names(X), p, "validation's X")
    further = Sample(
        Regressors(new_rows), as_response(new_X, new_y, "validation's y", len(new_rows))
    )
    return Sample(Regressors(rows, codes), response, seed=seed, draw_validation=lambda _: further)


def as_fit(fits: Fits, X: Any) -> Fit:
    """Return a block of one as a user sees it, with the names of X's columns."""
    return Fit(
        fits.coef[0],
        0.0 if fits.intercept is None else float(fits.intercept[0]),
        fits.penalty,
        fits.ridge_weight,
        column_names(X),
        fits.curve,
        fits.inference,
        fits.numbers,
    )


def as_response(X: Any, y: Any, name: str, n: int) -> Matrix:
    """Return a checked column that goes with the n rows of X, as a block of one."""
    response = as_vector(y, name, n)
    if hasattr(X, "iloc") and hasattr(y, "iloc") and _reordered(X.index, y.index):
        raise InputError(
            f"X and {name} hold the same rows in different orders: reorder {name} by .loc[X.index]."
        )
    return response[None]


def _reordered(first: Any, second: Any) -> bool:
    return not first.equals(second) and set(first) == set(second)
