"""The way into scikit-learn, which is imported only when it is asked for."""

from importlib.util import find_spec
from typing import TYPE_CHECKING

from simstudy.core.errors import InputError
from simstudy.estimators.base import Estimator
from simstudy.estimators.tuned import Tuned

if TYPE_CHECKING:
    from simstudy.estimators.sklearn_regressor import SklearnRegressor


def as_sklearn(estimator: Estimator | Tuned, *, seed: int = 0) -> "SklearnRegressor":
    """Wrap an estimator as a scikit-learn regressor.

    The estimator's options become the regressor's parameters, so a grid search can vary them by
    their own names, as in `{"penalty": [1, 10]}`.

    Args:
        estimator: Any estimator of a regression, such as `Lasso("cv")`.
        seed: The seed that draws the estimator's own folds.

    Returns:
        A regressor. Once fitted, it has the whole fit as `fit_`, and any `coef_` and `intercept_`.

    Example:
        >>> import simstudy
        >>> model = simstudy.as_sklearn(simstudy.Ridge(3)).fit([[0], [1], [2]], [0, 2, 4])
        >>> model.predict([[3]]).round(2)
        array([4.])
    """
    if not isinstance(estimator, Estimator | Tuned):
        raise InputError(
            f"as_sklearn takes an estimator of a regression, such as Lasso(), not {estimator!r}."
        )
    if estimator.is_oracle:
        raise InputError(f"{type(estimator).__name__} needs the truth, so it runs in studies only.")
    if estimator.uses_validation:
        raise InputError('scikit-learn passes no validation rows: choose a rule such as "cv".')
    if find_spec("sklearn") is None:
        raise ModuleNotFoundError("as_sklearn needs scikit-learn: pip install scikit-learn")
    from simstudy.estimators.sklearn_regressor import SklearnRegressor

    return SklearnRegressor(estimator, seed)
