"""A user's function as a DGP."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from numbers import Real
from typing import Any

import numpy as np

from simstudy.core.arrays import Matrix, Vector, as_codes, as_matrix, as_vector, read_only
from simstudy.core.describe import name_of
from simstudy.core.draws import Data, NamedData, Regressors, Sample
from simstudy.core.errors import FitError, InputError, OptionError, UsageError
from simstudy.core.streams import Stream
from simstudy.core.truth import Block, RegressionTruth, Truth
from simstudy.core.user_code import Role, call_seeded, copied
from simstudy.core.weights import Identity, Weight
from simstudy.dgp.base import DGP, TEST_ROWS
from simstudy.dgp.covariances import given_covariance
from simstudy.dgp.draw import Draw

STREAMS = {Role.DGP: Stream.USER_DGP, Role.VALIDATION: Stream.VALIDATION, Role.TEST: Stream.TEST}
OTHER_TRUTH = "a second call of the DGP gives another truth, so there are no validation data"
USE_RNG = "Take every random number from its argument rng."


@dataclass(frozen=True, eq=False)
class CustomDGP(DGP):
    """A function of your own as a data-generating process.

    A study wraps a plain function in this class by itself.

    Args:
        function: It takes a NumPy generator, and returns a `Draw`. For a regression it may
            return `(X, y, beta)`, or `(X, y, beta, Sigma)` to weight the loss by `Sigma`.

    Example:
        >>> def dummies(rng):
        ...     X = rng.integers(2, size=(60, 2))
        ...     return X, X @ [1, -1] + rng.normal(size=60), [1, -1]
        >>> CustomDGP(dummies).describe()
        'Data from the function dummies().'
    """

    function: Any

    def check(self) -> None:
        if not callable(self.function):
            raise OptionError("function", "must be a function of rng that returns a Draw.")

    def truth(self, seed: int) -> Truth:
        """Return the truth of the first draw under this seed, which stands for the study."""
        first = self._block(None, seed, 0, Role.DGP).truth
        try:
            same = self._block(first, seed, 0, Role.VALIDATION).truth is first
        except InputError:  # an unlucky second call says nothing about the truth
            same = True
        return replace(first, no_validation=None if same else OTHER_TRUTH)

    def draw(self, truth: Truth, seed: int, block: int) -> Block:
        return self._block(truth, seed, block, Role.DGP)

    def check_randomness(self, seed: int) -> None:
        from joblib import hash as digest

        def contents(replication: int) -> tuple[object, bool]:
            """A digest of the draw, and whether it came from rng."""
            rng: Any = Stream.USER_DGP.generator(seed, replication)
            before = rng.bit_generator.state
            returned = self._call(lambda: self.function(rng), seed, replication, Role.DGP)
            spawned = rng.bit_generator.seed_seq.n_children_spawned
            try:
                return digest(returned), spawned or rng.bit_generator.state != before
            except Exception:  # what cannot be pickled cannot be compared
                return None, True

        first, uses_rng = contents(0)
        if contents(0)[0] != first:
            raise InputError(
                f"The DGP {self._name} gives other data when it is called again with the same"
                f" seed, so its results could not be reproduced. {USE_RNG}"
            )
        if not uses_rng and all(contents(later)[0] == first for later in range(1, 50)):
            raise InputError(
                f"The DGP {self._name} gives the same data in every replication. {USE_RNG}"
            )

    def test_rows(self, truth: Truth, seed: int, replication: int) -> tuple[Any, Vector]:
        # Whole samples are put end to end: on a small one alone, a median risk would be too low.
        assert isinstance(truth, RegressionTruth)
        _refuse_intercept(self, seed)

        def samples() -> list[Any]:
            rng, calls = Stream.TEST.generator(seed, replication), math.ceil(TEST_ROWS / truth.n)
            return [copied(_as_draw(self.function(rng)).data["X"]) for _ in range(calls)]

        parts = self._call(samples, seed, replication, Role.TEST)
        try:
            X = np.vstack([as_matrix(part, "X") for part in parts])
        except ValueError as error:
            raise self._refusal(replication, f"returned an unusable X. {error}") from None
        is_frame = hasattr(parts[0], "iloc") and hasattr(parts[0], "columns")
        return type(parts[0])(X, columns=parts[0].columns) if is_frame else X, X @ truth.coef

    def memory(self) -> int:
        """Unknown until the function has run."""
        return 0

    def describe(self) -> str:
        options = getattr(self.function, "keywords", {})
        listed = ", ".join(f"{name}={value!r}" for name, value in options.items())
        return f"Data from the function {self._name}({listed})."

    @property
    def _name(self) -> str:
        return name_of(self.function)

    def _call(self, call: Any, seed: int, replication: int, role: Role) -> Any:
        try:
            return call_seeded(call, seed, replication, role)
        except Exception as error:
            problem = f"raised {type(error).__name__}: {error}"
            raise self._refusal(replication, problem) from error

    def _refusal(self, replication: int, problem: str) -> InputError:
        return InputError(f"The DGP {self._name}, in replication {replication}, {problem}")

    def _block(self, usual: Truth | None, seed: int, replication: int, role: Role) -> Block:
        """The block's truth is `usual` itself if it has the same values."""
        stream = STREAMS[role]
        returned = self._call(
            lambda: self.function(stream.generator(seed, replication)), seed, replication, role
        )

        def further(replication: int) -> Data:
            block = self._block(truth, seed, replication, Role.VALIDATION)
            if block.truth is not truth:
                raise FitError(f"In this replication {OTHER_TRUTH}.")
            return block.data

        try:
            draw = _as_draw(returned)
            data = _data(draw, {"seed": seed, "first": replication, "draw_validation": further})
            truth = _truth(draw, data, usual)
        except InputError as error:
            raise self._refusal(replication, f"returned something unusable. {error}") from None
        return Block(data, truth)


def _as_draw(returned: object) -> Draw:
    wanted = "It must return Draw(data, truth), or for a regression (X, y, beta)"
    if isinstance(returned, (tuple, list)):
        if len(returned) not in (3, 4):
            raise InputError(f"{wanted} or (X, y, beta, Sigma), not {len(returned)} values.")
        X, y, beta, *Sigma = returned
        return Draw({"X": X, "y": y}, {"beta": beta}, weight=Sigma[0] if Sigma else None)
    if not isinstance(returned, Draw):
        raise InputError(f"{wanted}, not {type(returned).__name__}.")
    if not (isinstance(returned.data, Mapping) or hasattr(returned.data, "columns")):
        raise InputError('Its data must be a DataFrame, or a dict such as {"x": x}.')
    if not isinstance(returned.truth, Mapping):
        raise InputError('Its truth must name each estimand, as in {"mean": 0.0}.')
    return returned


def _data(draw: Draw, common: dict[str, Any]) -> Data:
    given, is_treatment = draw.data, "d" in draw.data and "effect" in draw.truth
    if not ("X" in given and "y" in given and ("beta" in draw.truth or is_treatment)):
        return NamedData(copied(given), **common)
    # Copies, since the function may fill the same arrays again.
    X = read_only(as_matrix(given["X"], "X").copy())
    y = read_only(as_vector(given["y"], "y", len(X)).copy())
    d = read_only(as_vector(given["d"], "d", len(X)).copy()) if is_treatment else None
    clusters = as_codes(given["clusters"], "clusters", len(X)) if "clusters" in given else None
    if isinstance(given, Mapping):
        checked = {"X": X, "y": y, "d": d}
        given = {
            name: copied(value)
            if checked.get(name) is None or hasattr(value, "iloc")
            else checked[name]
            for name, value in given.items()
        }
    return Sample(Regressors(X, clusters), y[None], d, given, **common)


def _truth(draw: Draw, data: Data, usual: Truth | None) -> Truth:
    if usual is not None and _repeats(usual, draw, data):
        return usual
    n, p = data.X.shape if isinstance(data, Sample) else (0, 0)
    is_regression = p > 0 and "beta" in draw.truth
    labels = usual.labels if usual else _labels(draw, is_regression)
    values = {
        name: _slopes(value, draw.data["X"], p)
        if is_regression and name == "beta"
        else _estimand(_in_order(value, labels[name]) if name in labels else value, name)
        for name, value in draw.truth.items()
    }
    vectors = (name for name, value in values.items() if not isinstance(value, float))
    vector = "beta" if is_regression else next(vectors, None)
    coef = values.pop(vector) if vector else np.empty(0)
    weight = _weight(draw.weight, len(coef))
    if usual is not None:
        if _is_same(usual, coef, values, weight) and draw.sigma == getattr(usual, "sigma", None):
            return usual
        _check_shapes(usual.estimands, {vector: coef, **values} if vector else values)
    shape = (n, p) if isinstance(data, Sample) and data.d is not None else None
    kind: Callable[..., Truth] = partial(Truth, vector=vector)
    if is_regression:
        clusters = data.regressors.clusters if isinstance(data, Sample) else None
        kind = partial(RegressionTruth, n=n, sigma=_sigma(draw.sigma), clusters=clusters)
    elif draw.sigma is not None:
        raise InputError("sigma belongs to a regression, with data X and y and a truth beta.")
    coef = read_only(coef.copy())
    return kind(
        coef=coef,
        weight=weight,
        others=values,
        labels=labels,
        treatment_shape=shape,
        no_validation=None,
    )


def _repeats(usual: Truth, draw: Draw, data: Data) -> bool:
    """Whether this is the usual regression again, which spares checking its slopes."""
    beta = draw.truth.get("beta")
    return (
        type(beta) is np.ndarray
        and type(data) is Sample
        and type(usual) is RegressionTruth
        and (beta.dtype, beta.shape, beta.shape) == (float, usual.coef.shape, data.X.shape[1:])
        and (len(draw.truth), draw.sigma) == (1, usual.sigma)
        and _is_same(usual, beta, {}, _weight(draw.weight, len(beta)))
    )


def _labels(draw: Draw, is_regression: bool) -> dict[str, list[Any]]:
    """Of each vector that is a Series or a dict. A regression's slopes go by X's columns."""
    labelled = {k: list(v.keys()) for k, v in draw.truth.items() if hasattr(v, "keys")}
    return {k: v for k, v in labelled.items() if k != "beta" or not is_regression}


def _in_order(values: Any, labels: Any) -> Any:
    matches = hasattr(values, "keys") and set(values.keys()) == set(labels)
    return [values[label] for label in labels] if matches else values


def _slopes(beta: Any, X: Any, p: int) -> Vector:
    return as_vector(_in_order(beta, X.columns) if hasattr(X, "columns") else beta, "beta", p)


def _estimand(value: Any, name: object) -> Any:
    if not isinstance(name, str) or not name or name.isdigit() or "[" in name:
        raise InputError(f"{name!r} cannot name an estimand: use a word, with no brackets.")
    if type(value) in (float, int) and math.isfinite(value):
        return float(value)
    numbers = as_vector(np.atleast_1d(value), f"The truth {name}")
    return numbers.copy() if np.ndim(value) else float(numbers[0])


def _sigma(sigma: Any) -> float | None:
    if sigma is not None and not (isinstance(sigma, Real) and 0 < float(sigma) < math.inf):
        raise InputError(f"sigma is {sigma!r}, but it should be a positive number.")
    return None if sigma is None else float(sigma)


def _is_same(usual: Truth, coef: Vector, others: dict[str, Any], weight: Weight) -> bool:
    return (
        usual.weight is weight
        and usual.coef.tobytes() == coef.tobytes()
        and usual.others.keys() == others.keys()
        and all(
            value == usual.others[name]
            if isinstance(value, float) and isinstance(usual.others[name], float)
            else np.array_equal(value, usual.others[name])
            for name, value in others.items()
        )
    )


def _check_shapes(first: dict[str, Any], later: dict[str, Any]) -> None:
    sizes = [{name: getattr(v, "size", 1) for name, v in one.items()} for one in (first, later)]
    if sizes[0] != sizes[1]:
        before, now = (", ".join(f"{size} for {name}" for name, size in s.items()) for s in sizes)
        raise InputError(
            f"Its true values number {before} in replication 0, but here {now}. The estimands and"
            " their lengths must stay the same."
        )


def _weight(entries: Any, p: int) -> Weight:
    if entries is None:
        return _factorised(b"", p)
    if not p:
        raise InputError("weight belongs to a vector estimand, and there is none.")
    Sigma = as_matrix(entries, "Sigma")
    if Sigma.shape not in ((p, p), (p, 1)):
        raise InputError(f"Sigma must be {p} × {p} or its diagonal, but is {Sigma.shape}.")
    return _factorised(Sigma.tobytes(), p)


@lru_cache(maxsize=2)  # most functions return one Sigma every time, and factorising it costs p³
def _factorised(entries: bytes, p: int) -> Weight:
    if not entries:
        return Identity(p)
    Sigma: Matrix = np.frombuffer(entries)
    Sigma = Sigma if len(Sigma) == p else Sigma.reshape(p, p)
    return given_covariance(Sigma, "Sigma", singular_allowed=True)


@lru_cache(maxsize=1)
def _refuse_intercept(dgp: CustomDGP, seed: int, draws: int = 100) -> None:
    """Test rows take Xβ for E[y | x], which a constant added to y would make wrong."""
    blocks = (dgp._block(None, seed, replication, Role.TEST) for replication in range(draws))
    gaps = np.array(
        [np.mean(b.data.y - b.data.X @ b.truth.coef) for b in blocks if isinstance(b.data, Sample)]
    )
    if abs(gaps.mean()) > 5 * gaps.std() / math.sqrt(draws) + 1e-9:
        raise UsageError(
            f"prediction_risk takes X @ beta for the mean of y, but in the DGP {dgp._name} y is"
            f" {gaps.mean():.3g} above that on average. Leave the intercept out of y."
        )
