"""Every regression estimator on awkward data, beside scikit-learn where it does the same job."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from sklearn import linear_model as sklearn  # type: ignore[import-untyped]

from benchmarks.capped import Attempt, attempt
from benchmarks.contest import tuned_estimator
from benchmarks.peers.sklearn_fits import descent_model
from benchmarks.problems import Problem, draw_data, tuning_problem
from benchmarks.settings import Settings, Shape
from benchmarks.tables import Row, Table, figure, yes_or_no
from benchmarks.timing import verdict
from simstudy.core.arrays import Matrix, Vector
from simstudy.dgp.beta import Dense
from simstudy.estimators.base import Estimator
from simstudy.estimators.elastic_net import ElasticNet
from simstudy.estimators.lasso import Lasso, PostLasso
from simstudy.estimators.least_squares import OLS, Ridgeless
from simstudy.estimators.ridge import Ridge
from simstudy.estimators.selection import BestSubset, Stepwise
from simstudy.estimators.stein import Pretest, Shrinkage, SteinRule
from simstudy.theory.penalty_scales import to_sklearn

OUR_CAP, PEER_CAP = 8.0, 1.5  # seconds
MOST_FIT_GAP = 0.05  # scikit-learn's looser tolerance can move its choice along the grid


class Job(NamedTuple):
    ours: Estimator
    peer: Any = None  # a scikit-learn model


def tables(
    shapes: Sequence[Shape], hard_shapes: Sequence[Shape], settings: Settings
) -> Iterator[Table]:
    _warm_up()
    times: dict[str, Row] = {}
    comparisons, sound = [], True
    for case, X, y in _cases(shapes, hard_shapes):
        problem = tuning_problem(X, y, 0.0, seed=1)
        for name, job in _jobs(problem).items():
            row = times.setdefault(name, {"Estimator": name})
            if job.ours.obstacle(*X.shape):
                row[case] = "–"
                continue
            ours = attempt(partial(_coef, job.ours, X, y), OUR_CAP, settings.patience)
            row[case] = str(ours)
            sound &= not ours.failed
            if job.peer is not None and not ours.failed:
                cap = max(PEER_CAP, 1.5 * ours.seconds)  # long enough to tell who is faster
                theirs = attempt(partial(_peer_coef, job.peer, X, y), cap, settings.patience)
                cells, agree = _comparison(problem, ours, theirs, settings)
                comparisons.append({"Data": case, "Estimator": name} | cells)
                sound &= agree
    caption = "One fit, on one core. A dash marks an estimator that does not apply."
    yield Table("Every estimator", caption, list(times.values()))
    caption = (
        "The same penalties and folds, on one data set. The fits agree if their gap, relative to"
        f" the variation in y, is within {MOST_FIT_GAP:g}."
    )
    yield Table("Every estimator that scikit-learn has too", caption, comparisons, sound)


def _cases(
    shapes: Sequence[Shape], hard_shapes: Sequence[Shape]
) -> Iterator[tuple[str, Matrix, Vector]]:
    for shape in shapes:
        yield str(shape), *draw_data(shape, seed=1)
    for shape in hard_shapes:
        yield f"{shape}, correlation 0.9", *draw_data(shape, seed=1, rho=0.9)
        yield f"{shape}, dense truth", *draw_data(shape, seed=1, beta=Dense())


def _jobs(lasso: Problem) -> dict[str, Job]:
    """By the names of the `estimator` group. Those that take a grid here share it with the peer."""
    n, p = lasso.X.shape
    net, ridge = (tuning_problem(lasso.X, lasso.y, weight, seed=1) for weight in (0.5, 1.0))
    penalty = lasso.penalties[0] / 10
    alpha, l1_ratio = to_sklearn(penalty, 0.5, n=n)
    return {
        "ols": Job(OLS(), sklearn.LinearRegression()),
        "oracle_ols (five columns)": Job(OLS(columns=tuple(range(min(5, p))))),
        "ridgeless": Job(Ridgeless(), sklearn.LinearRegression() if p >= n else None),
        "ridge": Job(Ridge(penalty), sklearn.Ridge(penalty)),
        "ridge_loo": Job(tuned_estimator(ridge), sklearn.RidgeCV(ridge.penalties)),
        "ridge_mallows": Job(Ridge("mallows")),
        "lasso": Job(Lasso(penalty), sklearn.Lasso(to_sklearn(penalty, n=n).alpha)),
        "lasso_cv": Job(tuned_estimator(lasso), descent_model(lasso, "auto")),
        "lasso_1se": Job(Lasso("1se")),
        "lasso_plugin": Job(Lasso("plugin")),
        "post_lasso_cv": Job(PostLasso("cv")),
        "post_lasso_plugin": Job(PostLasso("plugin")),
        "elastic net (fixed)": Job(
            ElasticNet(penalty, 0.5), sklearn.ElasticNet(alpha, l1_ratio=l1_ratio)
        ),
        "elastic_net_cv (weight 0.5)": Job(tuned_estimator(net), descent_model(net, "auto")),
        "elastic_net_cv": Job(ElasticNet()),
        "best_subset": Job(BestSubset()),
        "stepwise": Job(Stepwise()),
        "shrinkage": Job(Shrinkage()),
        "james_stein": Job(SteinRule()),
        "james_stein_plus": Job(SteinRule(positive_part=True)),
        "pretest": Job(Pretest()),
    }


def _warm_up() -> None:
    """Compile and import here, so that no fork has to."""
    for shape in (Shape(60, 8), Shape(20, 300)):
        X, y = draw_data(shape, seed=0)
        for job in _jobs(tuning_problem(X, y, 0.0, seed=1)).values():
            if not job.ours.obstacle(*shape):
                _coef(job.ours, X, y)
            if job.peer is not None:
                _peer_coef(job.peer, X, y)


def _coef(estimator: Estimator, X: Matrix, y: Vector) -> Vector:
    return estimator.fit(X, y).coef


def _peer_coef(model: Any, X: Matrix, y: Vector) -> Any:
    return model.fit(X, y).coef_


def _comparison(
    problem: Problem, ours: Attempt, theirs: Attempt, settings: Settings
) -> tuple[Row, bool]:
    row = {"simstudy": str(ours), "scikit-learn": str(theirs)}
    if theirs.failed or (ours.stopped and theirs.stopped):
        return row | {"Speed-up": "unknown", "Target": "1×", "Met": "unknown"}, not theirs.failed
    gain = theirs.seconds / ours.seconds
    bound = "more than " if theirs.stopped else "less than " if ours.stopped else ""
    met = verdict(gain >= 1 and not ours.stopped, settings)
    row |= {"Speed-up": f"{bound}{figure(gain)}×", "Target": "1×", "Met": met}
    if bound:
        return row, True
    gap = problem.fit_gap(ours.result, theirs.result)
    agree = gap <= MOST_FIT_GAP
    return row | {"Fit gap": f"{gap:.0e}", "Agree": yes_or_no(agree)}, agree
