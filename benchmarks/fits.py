"""The sections that time one tuned fit: lasso, enet and ridge."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import cache, partial

import numpy as np

from benchmarks import contest
from benchmarks.contest import US, Gaps, Outcome, Peers, Program
from benchmarks.machine import peer_version
from benchmarks.peers import remote_fits, sklearn_fits
from benchmarks.settings import PEERS, Settings, Shape
from benchmarks.tables import AGREE, Row, Table
from benchmarks.timing import speed_up

LASSO_TARGETS = {
    Shape(100, 20): 30,
    Shape(200, 100): 20,
    Shape(5000, 100): 10,
    Shape(100, 500): 12,
    Shape(100, 1000): 10,
    Shape(500, 2000): 6,
}
*SMALLER, LARGEST = LASSO_TARGETS
BARE = "glmnet's bare path"
GLMNET_UPDATES = "covariance", "naive"
DATA = "The data have AR(1) columns at 0.5, five unit coefficients and signal-to-noise 2."

OUR_RESIDUAL = 1e-9
DIRECT = Gaps(curve=1e-8, choice=1e-8, fit=1e-8)
ITERATIVE = Gaps(curve=0.05, choice=0.01, fit=0.01)  # the peers stop at their default tolerances

Targets = Mapping[Shape, int]


def lasso(settings: Settings) -> Iterator[Table]:
    with ExitStack() as stack:
        peers = _sparse_peers("LassoCV", stack, settings) | {"LassoLarsCV": [sklearn_fits.lars]}
        yield from _tables("Lasso", 0.0, peers, LASSO_TARGETS, {LARGEST: 6}, settings)


def enet(settings: Settings) -> Iterator[Table]:
    name, targets = "Elastic net at ridge_weight 0.5", dict.fromkeys(SMALLER, 5)
    bare_targets = {Shape(100, 500): 7, Shape(100, 1000): 7}
    with ExitStack() as stack:
        peers = _sparse_peers("ElasticNetCV", stack, settings)
        yield from _tables(name, 0.5, peers, targets, bare_targets, settings)


def ridge(settings: Settings) -> Iterator[Table]:
    peers = {"RidgeCV": [partial(sklearn_fits.ridge, gcv_mode=mode) for mode in ("auto", "svd")]}
    targets = dict.fromkeys(SMALLER, 4) | {LARGEST: 2}
    yield from _tables("Ridge", 1.0, peers, targets, {}, settings)


def _sparse_peers(
    sklearn_name: str, stack: ExitStack, settings: Settings
) -> dict[str, list[Program]]:
    peers: dict[str, list[Program]] = {"cv.glmnet": [], BARE: [], "adelie": []}
    if peer_version("glmnet", settings):
        script = PEERS / "glmnet_fits.R"
        glmnet = stack.enter_context(remote_fits.started(settings.rscript, script, scales_y=True))
        for name, method in [("cv.glmnet", "whole"), (BARE, "bare")]:
            for updates in GLMNET_UPDATES:
                peers[name].append(partial(glmnet.fit, method=method, updates=updates))
    if peer_version("adelie", settings):
        adelie = remote_fits.started(
            settings.adelie_python, PEERS / "adelie_fits.py", scales_y=False
        )
        peers["adelie"].append(stack.enter_context(adelie).fit)
    descent = sklearn_fits.coordinate_descent
    peers[sklearn_name] = [partial(descent, precompute=gram) for gram in (True, False)]
    return peers


def _tables(
    name: str,
    ridge_weight: float,
    peers: Peers,
    targets: Targets,
    bare_targets: Targets,
    settings: Settings,
) -> Iterator[Table]:
    @cache
    def outcome(shape: Shape) -> Outcome:
        return contest.hold(shape, ridge_weight, peers, settings.rounds(3), settings)

    def speed(names: Sequence[str], targets: Targets) -> Iterator[Row]:
        for shape in shapes:
            seconds = outcome(shape).seconds
            theirs = {name: seconds[name] for name in names}
            yield {
                "n × p": str(shape),
                **speed_up(seconds[US], theirs, targets.get(shape), settings),
            }

    shapes = settings.shapes_or(list(targets))
    rule, limits = ("leave-one-out", DIRECT) if ridge_weight == 1 else ("10-fold", ITERATIVE)
    yield Table(
        name,
        f"One fit by {rule} cross-validation over 100 penalties, on one core. {DATA}"
        " The speed-up is over the fastest peer.",
        speed([peer for peer in peers if peer != BARE], targets),
    )
    if BARE in peers:
        yield Table(
            f"{name} against {BARE}",
            "`glmnet` is called once a fold, which sheds the overhead of `cv.glmnet`.",
            speed([BARE], bare_targets),
        )
    yield Table(
        f"{name}: accuracy",
        "Each program's worst optimality residual, then any peer's worst relative gap from our"
        f" answer. Our residual may be {OUR_RESIDUAL:g} at most. {limits.in_words()}",
        (_accuracy(shape, outcome(shape), limits) for shape in shapes),
    )


def _accuracy(shape: Shape, outcome: Outcome, limits: Gaps) -> Row:
    worst = Gaps(*np.max([gaps for rounds in outcome.gaps.values() for gaps in rounds], axis=0))
    return {
        "n × p": str(shape),
        **{program: f"{np.max(values):.0e}" for program, values in outcome.residuals.items()},
        **worst.cells(),
        AGREE: worst.within(limits) and bool(np.max(outcome.residuals[US]) <= OUR_RESIDUAL),
    }
