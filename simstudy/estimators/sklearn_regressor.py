"""An estimator behind scikit-learn's interface. No other module imports scikit-learn to load."""

from dataclasses import fields, replace
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from simstudy.core.arrays import Vector
from simstudy.core.errors import InputError, suggest
from simstudy.estimators.base import Estimator, Method
from simstudy.estimators.tuned import Tuned


class SklearnRegressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """A scikit-learn regressor whose parameters are `estimator`, its options, and `seed`."""

    def __init__(self, estimator: Estimator | Tuned, seed: int = 0) -> None:
        self.estimator = estimator
        self.seed = seed

    def fit(self, X: Any, y: Any, clusters: Any = None) -> Self:
        """Fit the estimator, with each row's cluster if there are clusters."""
        X, y = validate_data(self, X, y, y_numeric=True, ensure_min_samples=2)
        n, p = X.shape
        if reason := self.estimator.obstacle(n, p):
            name = type(self.estimator).__name__
            raise InputError(f"{name} does not apply at n_samples={n}, n_features={p}: {reason}.")
        self.fit_: Any = self.estimator.fit(X, y, clusters=clusters, seed=self.seed)
        return self

    @property
    def coef_(self) -> Vector:
        """The slopes. A tuned model that only predicts has none."""
        return np.asarray(self.fit_.coef)

    @property
    def intercept_(self) -> float:
        """The intercept that goes with the slopes."""
        return float(self.fit_.intercept)

    def predict(self, X: Any) -> Vector:
        """Return the fitted values at new rows."""
        check_is_fitted(self)
        return np.asarray(self.fit_.predict(validate_data(self, X, reset=False)))

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the parameters; if `deep`, the estimator's options too."""
        own: dict[str, Any] = super().get_params(deep=False)
        return self._options() | own if deep else own

    def set_params(self, **params: Any) -> Self:
        """Set parameters. The estimator is frozen, so new options make a new one."""
        own = {name: params.pop(name) for name in self.get_params(deep=False) if name in params}
        super().set_params(**own)
        for name in params.keys() - self._options().keys():
            hint = suggest(name, self.get_params())
            raise InputError(f"{name!r} is not a parameter of this regressor. {hint}")
        if params:
            self.estimator = replace(self.estimator, **params)
        return self

    def _options(self) -> dict[str, Any]:
        if not isinstance(self.estimator, Method):  # scikit-learn checks nothing before `fit`
            return {}
        names = [option.name for option in fields(self.estimator) if option.init]
        return {name: getattr(self.estimator, name) for name in names}
