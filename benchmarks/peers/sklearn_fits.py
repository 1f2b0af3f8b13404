"""scikit-learn's tuned fits. Each returns the seconds that it took, and its answer."""

import warnings
from functools import partial
from typing import Any

import numpy as np
from sklearn import linear_model
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import PredefinedSplit

from benchmarks.problems import PENALTIES, Answer, Problem
from benchmarks.timing import clocked
from simstudy.theory.penalty_scales import to_sklearn

warnings.simplefilter("ignore", ConvergenceWarning)  # the tables show how far it stopped short


def descent_model(problem: Problem, precompute: bool | str) -> Any:
    unit, l1_ratio = to_sklearn(1.0, problem.ridge_weight, n=len(problem.y))
    model = partial(linear_model.ElasticNetCV, l1_ratio=l1_ratio)
    return (model if problem.ridge_weight else linear_model.LassoCV)(
        alphas=unit * problem.penalties, cv=PredefinedSplit(problem.folds), precompute=precompute
    )


def coordinate_descent(problem: Problem, precompute: bool) -> tuple[float, Answer]:
    """`LassoCV` or `ElasticNetCV`."""
    unit = to_sklearn(1.0, problem.ridge_weight, n=len(problem.y)).alpha
    model = descent_model(problem, precompute)
    seconds = _fit(model, problem)
    curve = _pooled(model, problem)
    return seconds, Answer(model.coef_, model.alpha_ / unit, problem.penalties, curve)


def lars(problem: Problem) -> tuple[float, Answer]:
    """`LassoLarsCV` takes no grid. Its curve is reported where its knots lie within ours."""
    unit = to_sklearn(1.0, n=len(problem.y)).alpha
    model = linear_model.LassoLarsCV(cv=PredefinedSplit(problem.folds), max_n_alphas=PENALTIES)
    seconds = _fit(model, problem)
    penalties, curve = model.cv_alphas_[::-1] / unit, _pooled(model, problem)[::-1]
    # When it thins its knots, it credits the largest one left with the errors of the empty model.
    within = (problem.penalties[-1] <= penalties) & (penalties < penalties[0])
    return seconds, Answer(model.coef_, model.alpha_ / unit, penalties[within], curve[within])


def ridge(problem: Problem, gcv_mode: str) -> tuple[float, Answer]:
    """`RidgeCV`. Keeping its whole curve would slow it, so only the minimum is reported."""
    model = linear_model.RidgeCV(problem.penalties, gcv_mode=gcv_mode)
    seconds = _fit(model, problem)
    least = -len(problem.y) * model.best_score_
    return seconds, Answer(model.coef_, model.alpha_, np.array([model.alpha_]), np.array([least]))


def _fit(model: Any, problem: Problem) -> float:
    return clocked(lambda: model.fit(problem.X, problem.y))[0]


def _pooled(model: Any, problem: Problem) -> Any:
    return np.average(model.mse_path_, axis=1, weights=np.bincount(problem.folds))
