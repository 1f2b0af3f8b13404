"""Every regression estimator on awkward data, beside scikit-learn where it does the same job."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from sklearn import linear_model as sklearn

from benchmarks.capped import Attempt, attempt
from benchmarks.contest import tuned_estimator
from benchmarks.peers.sklearn_fits import descent_model
from benchmarks.problems import Problem, draw_data, tuning_problem
from benchmarks.settings import Settings, Shape
from benchmarks.tables import AGREE, Row, Table, duration, figure
from benchmarks.timing import best_of, clocked, verdict
from simstudy import AdaptiveLasso, RelaxedLasso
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

WARM_UP_SHAPES = Shape(60, 8), Shape(20, 300)
COMPARED = "scikit-learn", "Speed-up", "Faster", "Fit gap", AGREE
OUR_CAP, PEER_CAP = 8.0, 1.5  # seconds
MOST_FIT_GAP = 0.05  # scikit-learn's looser tolerance can move its choice along the grid


class Job(NamedTuple):
    ours: Estimator
    peer: Any = None  # a scikit-learn model


def presets_table(shapes: Sequence[Shape], settings: Settings) -> Table:
    presets = {"ridge_loo": Ridge("loo"), "lasso_cv": Lasso("cv"), "elastic_net_cv": ElasticNet()}

    def row(shape: Shape) -> Row:
        cells, (X, y) = {"n × p": str(shape)}, draw_data(shape, seed=1)
        for name, estimator in presets.items():
            fit = partial(clocked, partial(estimator.fit, X, y))
            cells[f"`{name}`"] = duration(best_of(fit, settings.patience)[0])
        return cells

    for shape in WARM_UP_SHAPES:
        row(shape)
    return Table("Other shapes", "One fit with the defaults, on one core.", map(row, shapes))


def tables(
    shapes: Sequence[Shape], hard_shapes: Sequence[Shape], settings: Settings
) -> Iterator[Table]:
    def rows(X: Matrix, y: Vector) -> Iterator[Row]:
        problem = tuning_problem(X, y, 0.0, seed=1)
        for name, job in _jobs(problem).items():
            if job.ours.obstacle(*X.shape):
                continue
            ours = attempt(partial(_coef, job.ours, X, y), OUR_CAP, settings.patience)
            row: Row = {"Estimator": name, "simstudy": str(ours), **dict.fromkeys(COMPARED, "")}
            if ours.failed:
                yield {**row, AGREE: False}
            elif job.peer is None:
                yield row
            else:
                cap = max(PEER_CAP, 1.5 * ours.seconds)  # long enough to tell who is faster
                theirs = attempt(partial(_peer_coef, job.peer, X, y), cap, settings.patience)
                yield {**row, **_comparison(problem, ours, theirs, settings)}

    _warm_up()
    caption = (
        "One fit on one core, beside scikit-learn with the same penalties and folds. They agree"
        f" if the gap in their fits, relative to the variation in y, is within {MOST_FIT_GAP:g}."
    )
    for case, X, y in _cases(shapes, hard_shapes):
        yield Table(f"Every estimator that applies at {case}", caption, rows(X, y))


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
        "relaxed_lasso_cv": Job(RelaxedLasso()),
        "adaptive_lasso_cv": Job(AdaptiveLasso()),
        "best_subset": Job(BestSubset()),
        "stepwise": Job(Stepwise()),
        "shrinkage": Job(Shrinkage()),
        "james_stein": Job(SteinRule()),
        "james_stein_plus": Job(SteinRule(positive_part=True)),
        "pretest": Job(Pretest()),
    }


def _warm_up() -> None:
    """Compile and import here, so that no fork has to."""
    for shape in WARM_UP_SHAPES:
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


def _comparison(problem: Problem, ours: Attempt, theirs: Attempt, settings: Settings) -> Row:
    row = {"scikit-learn": str(theirs)}
    if theirs.failed:
        return {**row, AGREE: False}
    if ours.stopped and theirs.stopped:
        return row | {"Speed-up": "unknown"}
    gain = theirs.seconds / ours.seconds
    bound = "more than " if theirs.stopped else "less than " if ours.stopped else ""
    faster = verdict(gain >= 1 and not ours.stopped, settings)
    row |= {"Speed-up": f"{bound}{figure(gain)}×", "Faster": faster}
    if bound:
        return row
    gap = problem.fit_gap(ours.result, theirs.result)
    return {**row, "Fit gap": f"{gap:.0e}", AGREE: gap <= MOST_FIT_GAP}
