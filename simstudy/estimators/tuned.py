"""Tuning any method over lists of its options, by fitting it once for each combination."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, fields, replace
from functools import cached_property, partial
from inspect import signature
from itertools import product
from numbers import Real
from operator import is_
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field

from simstudy.core.arrays import Indices, Matrix, Vector, column_names
from simstudy.core.draws import Sample
from simstudy.core.errors import FitError, InputError, OptionError, suggest, within
from simstudy.core.fits import Curve, Fit, Fits, matching_rows
from simstudy.core.options import ListOf
from simstudy.core.outputs import Outputs
from simstudy.core.truth import RegressionTruth, Truth
from simstudy.estimators.base import Estimator, Method, as_fit, as_sample
from simstudy.estimators.candidates import Candidates, Criterion
from simstudy.estimators.custom import Custom
from simstudy.estimators.folds import fewest_training_rows
from simstudy.estimators.held_out import predictions, training_set
from simstudy.estimators.tuning import Tunable

Values = Annotated[ListOf[Any], Field(min_length=1)]


class Variants(Candidates):
    """Methods that differ in their options. A setting is the place of one in the list."""

    def __init__(self, methods: Sequence[Method], data: Sample) -> None:
        super().__init__()
        self.methods, self.data, self._fits = methods, data, dict[int, Outputs]()

    def fit(self, place: int) -> Outputs:
        """Return one variant's fit to all the rows."""
        if place not in self._fits:
            self._fits[place] = self.methods[place].fit_block(self.data)
        return self._fits[place]

    def search(self, criterion: Criterion, data: Sample) -> Curve:
        return criterion.score(self, np.arange(len(self.methods)), data)

    def fold_errors(self, settings: Vector, folds: Sequence[Indices]) -> Matrix:
        errors, X, y = np.empty((len(folds), len(settings))), self.data.X, self.data.y
        for table, rows in zip(errors, folds, strict=True):
            training = Variants(self.methods, training_set(self.data, rows))
            table[:] = training._squared_errors(settings, X[rows], y[rows])
        return errors

    def errors_on(self, settings: Vector, rows: Sample) -> Vector:
        return self._squared_errors(settings, rows.X, rows.y)

    def losses(self, settings: Vector, truth: Truth) -> Vector:
        def loss(place: int) -> float:
            if isinstance(fit := self.fit(place), Fits):
                return truth.weight.form(fit.coef[0] - truth.coef)
            # The same loss is the variance of the error in predicting a new row.
            X = self.data.validation.X
            return float(np.var(self._predict(place, X) - X @ truth.coef))

        return np.array([loss(place) for place in settings])

    def simplest(self, settings: Vector) -> int:
        """Return the place of the fit with the fewest slopes, and then the flattest predictions."""

        def complexity(place: int) -> tuple[int, float]:
            fit = self.fit(place)
            size = int(np.count_nonzero(fit.coef)) if isinstance(fit, Fits) else 0
            return size, float(self._predict(place, self.data.X).var())

        return min(range(len(settings)), key=lambda k: complexity(int(settings[k])))

    def _squared_errors(self, settings: Vector, X: Matrix, y: Vector) -> Vector:
        return np.array([np.sum((y - self._predict(place, X)) ** 2) for place in settings])

    def _predict(self, place: int, X: Matrix) -> Vector:
        predicted = predictions(self.fit(place), self.data, X)
        if not np.isfinite(predicted).all():
            raise FitError(f"Combination {place} of `over` (counting from 0) predicts NaN or inf.")
        return predicted


@dataclass(frozen=True)
class Tuned(Tunable):
    """Any method, with options that a rule chooses from lists.

    It fits the method once for each combination of the values, on the same folds or validation
    rows that the built-in estimators use. The values chosen are recorded under their names. One
    that is no number is recorded by its place in its list, as in `kernel_index`.

    Args:
        method: An estimator, a function or a scikit-learn model.
        over: For each option of the method, the values to choose from.
        rule: "cv", "1se", "validation" or "oracle".
        folds: The number of folds of "cv" and "1se", or each row's fold.

    Example:
        >>> import simstudy
        >>> tuned = simstudy.Tuned(simstudy.Ridge(), over={"penalty": [0, 10, 100]})
        >>> tuned.fit([1, 2, 3, 4, 5], [2, 4, 6, 8, 11]).numbers
        {'penalty': 0.0}
    """

    rule_option = "rule"

    method: Any = field(hash=False)
    over: Annotated[dict[str, Values], Field(min_length=1)] = field(hash=False)
    rule: str = "cv"

    @property
    def rule_name(self) -> str:
        return self.rule

    @property
    def offers(self) -> type[Candidates]:
        return Variants

    @cached_property
    def variants(self) -> list[Method]:
        """The method at each combination of the values, of which the last option's vary fastest."""
        combinations = (
            dict(zip(self.over, row, strict=True)) for row in product(*self.over.values())
        )
        with within("over"):
            return [_with_options(self.method, options) for options in combinations]

    @property
    def is_oracle(self) -> bool:
        return super().is_oracle or any(variant.is_oracle for variant in self.variants)

    @property
    def further_numbers(self) -> tuple[str, ...]:
        own = (name for variant in self.variants for name in variant.further_numbers)
        return tuple(dict.fromkeys([*own, *self._numbers(0)]))

    def check(self) -> None:
        super().check()
        if not (isinstance(self.method, Method) or callable(self.method) or _is_model(self.method)):
            raise OptionError("method", "must be an estimator, a function or a scikit-learn model.")
        _ = self.variants

    def skip_reason(self, truth: Truth) -> str | None:
        if not isinstance(truth, RegressionTruth):
            return "it needs regression data"
        if self.uses_validation and truth.no_validation:
            return truth.no_validation
        reasons = (variant.skip_reason(truth) for variant in self.variants)
        return self.obstacle(truth.n, truth.p) or next(filter(None, reasons), None)

    def obstacle(self, n: int, p: int) -> str | None:
        if reason := super().obstacle(n, p):
            return reason
        rows = fewest_training_rows(self.folds, n) if self.tuner and self.tuner.uses_folds else n
        reasons = (v.obstacle(rows, p) for v in self.variants if isinstance(v, Estimator))
        reason = next(filter(None, reasons), None)
        return f"in a training set, {reason}" if reason and rows < n else reason

    def with_truth(self, truth: Truth) -> Self:
        informed = [variant.with_truth(truth) for variant in self.variants]
        return super().with_truth(truth)._with(variants=informed)

    def with_settings(self, **settings: float) -> Self:
        variants = [variant.with_settings(**settings) for variant in self.variants]
        return self if all(map(is_, variants, self.variants)) else self._with(variants=variants)

    def fit_block(self, data: Sample) -> Outputs:
        assert self.tuner
        variants = Variants(self.variants, data)
        _, place, curve = self.tuner.choose([variants], data)
        fit = variants.fit(int(place))
        numbers = {**fit.numbers, **self._numbers(int(place))}
        if isinstance(fit, Fits):
            return replace(fit, intercept=fit.intercepts(data), numbers=numbers, curve=curve)
        return replace(fit, numbers=numbers)

    def fit(
        self, X: Any, y: Any, *, clusters: Any = None, seed: int = 0, validation: Any = None
    ) -> Fit | Outputs:
        """Tune and fit on one data set.

        Args:
            X: The regressors, n rows by p columns. The method gets a DataFrame as a DataFrame.
            y: The response, of length n.
            clusters: Each row's cluster. Folds keep clusters whole.
            seed: The seed that draws the folds.
            validation: Further rows, as a pair (X, y), for the rule "validation".

        Returns:
            A `Fit`, whose `numbers` hold the values chosen. For a model that has no slopes, an
            object with `predict` and `numbers` alone.

        Example:
            >>> import simstudy
            >>> tuned = simstudy.Tuned(simstudy.Ridge(), {"penalty": [0, 4, 12]}, "validation")
            >>> tuned.fit([-1, -1, 1, 1], [-2, -2, 2, 2], validation=([-1, 1], [-1, 1])).numbers
            {'penalty': 4.0}
        """
        data = as_sample(X, y, clusters, seed, validation, self.uses_validation)
        if reason := self.obstacle(*data.X.shape):
            raise InputError(f"Tuned does not apply here: {reason}.")
        if names := column_names(X):
            data = replace(data, given={**data.by_name(), "X": X})
        fit, p = self.fit_block(data), data.X.shape[1]
        if isinstance(fit, Fits):
            return as_fit(fit, X)
        predict: Any = fit.predict
        return replace(fit, predict=lambda rows: predict(matching_rows(rows, names, p)))

    def _numbers(self, place: int) -> dict[str, float]:
        places = np.unravel_index(place, [len(values) for values in self.over.values()])
        numbers = {}
        for (name, values), k in zip(self.over.items(), places, strict=True):
            if all(isinstance(value, Real) for value in values):
                numbers[name] = float(values[k])
            else:
                numbers[f"{name}_index"] = float(k)
        return numbers


def _is_model(method: Any) -> bool:
    return hasattr(method, "fit") and hasattr(method, "set_params")


def _with_options(method: Any, options: Mapping[str, Any]) -> Method:
    if isinstance(method, Custom):
        method = method.method
    if isinstance(method, Method):
        _check_names(options, [option.name for option in fields(method)])
        return replace(method, **options)
    if _is_model(method):
        _check_names(options, list(method.get_params()))
        return Custom(deepcopy(method).set_params(**options))
    parameters = signature(method).parameters
    if not any(one.kind is one.VAR_KEYWORD for one in parameters.values()):
        _check_names(options, list(parameters))
    return Custom(partial(method, **options))


def _check_names(options: Mapping[str, Any], known: list[str]) -> None:
    for name in options:
        if name not in known:
            raise OptionError(name, f"is no option of the method. {suggest(name, known)}")
