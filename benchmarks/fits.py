"""The sections that time one tuned fit: lasso, enet and ridge."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import partial

import numpy as np

from benchmarks import contest
from benchmarks.contest import US, Gaps, Outcome, Peers, Program
from benchmarks.machine import peer_version
from benchmarks.peers import remote_fits, sklearn_fits
from benchmarks.settings import PEERS, Settings, Shape
from benchmarks.tables import Row, Table, yes_or_no
from benchmarks.timing import speed_up

LASSO_TARGETS = {
    Shape(100, 20): 30,
    Shape(200, 100): 20,
    Shape(5000, 100): 10,
    Shape(100, 500): 12,
    Shape(100, 1000): 10,
    Shape(500, 2000): 2,
}
*SMALLER, LARGEST = LASSO_TARGETS
BARE = "glmnet's bare path"
DATA = "The data have AR(1) columns at 0.5, five unit coefficients and signal-to-noise 2."

OUR_RESIDUAL = 1e-9
DIRECT = Gaps(curve=1e-8, choice=1e-8, fit=1e-8)
ITERATIVE = Gaps(curve=0.05, choice=0.01, fit=0.01)  # the peers stop at their default tolerances

Outcomes = Mapping[Shape, Outcome]


def lasso(settings: Settings) -> Iterator[Table]:
    with ExitStack() as stack:
        peers = _sparse_peers("LassoCV", stack, settings) | {"LassoLarsCV": [sklearn_fits.lars]}
        outcomes = _outcomes(list(LASSO_TARGETS), 0.0, peers, settings)
    yield from _sparse_tables("Lasso", outcomes, peers, LASSO_TARGETS, settings)
    yield Table(
        "Lasso against scikit-learn alone",
        "`LassoCV` is scikit-learn's fit on the same grid.",
        _speed_rows(outcomes, ["LassoCV"], dict.fromkeys(SMALLER, 5), settings),
    )
    yield _agreement("Lasso", outcomes, ITERATIVE)


def enet(settings: Settings) -> Iterator[Table]:
    with ExitStack() as stack:
        peers = _sparse_peers("ElasticNetCV", stack, settings)
        outcomes = _outcomes(SMALLER, 0.5, peers, settings)
    name = "Elastic net at ridge_weight 0.5"
    yield from _sparse_tables(name, outcomes, peers, dict.fromkeys(SMALLER, 5), settings)
    yield _agreement(name, outcomes, ITERATIVE)


def ridge(settings: Settings) -> Iterator[Table]:
    peers = {"RidgeCV": [partial(sklearn_fits.ridge, gcv_mode=mode) for mode in ("auto", "svd")]}
    outcomes = _outcomes(list(LASSO_TARGETS), 1.0, peers, settings)
    targets = dict.fromkeys(SMALLER, 4) | {LARGEST: 2}
    yield Table(
        "Ridge",
        f"One leave-one-out fit over 100 penalties, on one core. {DATA}",
        _speed_rows(outcomes, list(peers), targets, settings),
    )
    yield _agreement("Ridge", outcomes, DIRECT)


def _sparse_peers(
    sklearn_name: str, stack: ExitStack, settings: Settings
) -> dict[str, list[Program]]:
    peers: dict[str, list[Program]] = {"cv.glmnet": [], BARE: [], "adelie": []}
    if peer_version("glmnet", settings):
        script = PEERS / "glmnet_fits.R"
        glmnet = stack.enter_context(remote_fits.started(settings.rscript, script, scales_y=True))
        for name, method in [("cv.glmnet", "whole"), (BARE, "bare")]:
            for updates in ("covariance", "naive"):
                peers[name].append(partial(glmnet.fit, method=method, updates=updates))
    if peer_version("adelie", settings):
        adelie = remote_fits.started(
            settings.adelie_python, PEERS / "adelie_fits.py", scales_y=False
        )
        peers["adelie"].append(stack.enter_context(adelie).fit)
    descent = sklearn_fits.coordinate_descent
    peers[sklearn_name] = [partial(descent, precompute=gram) for gram in (True, False)]
    return peers


def _outcomes(
    shapes: Sequence[Shape], ridge_weight: float, peers: Peers, settings: Settings
) -> Outcomes:
    return {
        shape: contest.hold(
            shape, ridge_weight, peers, settings.rounds(3 if shape == LARGEST else 5), settings
        )
        for shape in settings.shapes_or(shapes)
    }


def _sparse_tables(
    name: str, outcomes: Outcomes, peers: Peers, targets: Mapping[Shape, int], settings: Settings
) -> Iterator[Table]:
    yield Table(
        name,
        f"One 10-fold cross-validated fit over 100 penalties, on one core. {DATA}"
        " The speed-up is over the fastest peer.",
        _speed_rows(outcomes, [peer for peer in peers if peer != BARE], targets, settings),
    )
    yield Table(
        f"{name} against {BARE}",
        "`glmnet` is called once a fold, which sheds the overhead of `cv.glmnet`.",
        _speed_rows(outcomes, [BARE], {}, settings),
    )


def _speed_rows(
    outcomes: Outcomes, peers: Sequence[str], targets: Mapping[Shape, int], settings: Settings
) -> list[Row]:
    rows = []
    for shape, outcome in outcomes.items():
        theirs = {name: outcome.seconds[name] for name in peers}
        cells = speed_up(outcome.seconds[US], theirs, targets.get(shape), settings)
        rows.append({"n × p": str(shape)} | cells)
    return rows


def _agreement(name: str, outcomes: Outcomes, limits: Gaps) -> Table:
    rows, sound = [], True
    for shape, outcome in outcomes.items():
        worst = np.max([gaps for rounds in outcome.gaps.values() for gaps in rounds], axis=0)
        agree = bool((worst <= limits).all() and np.max(outcome.residuals[US]) <= OUR_RESIDUAL)
        cells = {program: np.max(values) for program, values in outcome.residuals.items()}
        cells |= {f"{kind.title()} gap": gap for kind, gap in zip(Gaps._fields, worst, strict=True)}
        figures = {heading: f"{value:.0e}" for heading, value in cells.items()}
        rows.append({"n × p": str(shape), **figures, "Agree": yes_or_no(agree)})
        sound &= agree
    caption = (
        "Each program's worst optimality residual, then any peer's worst relative gap from our"
        f" answer. They agree if our residual is within {OUR_RESIDUAL:g} and the gaps are within"
        f" {limits.curve:g}, {limits.choice:g} and {limits.fit:g}."
    )
    return Table(f"{name}: accuracy", caption, rows, sound)
