"""The section that times the cross-validated relaxed Lasso."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from benchmarks.contest import Gaps
from benchmarks.fits import DATA, GLMNET_UPDATES, ITERATIVE
from benchmarks.machine import peer_version
from benchmarks.peers import remote_fits
from benchmarks.problems import Problem, draw_data, tuning_problem
from benchmarks.settings import PEERS, Settings, Shape
from benchmarks.tables import AGREE, Row, Table
from benchmarks.timing import best_of, clocked, speed_up
from simstudy import Fit, RelaxedLasso

PEER = "cv.glmnet(relax=TRUE)"


def relaxed(settings: Settings) -> Iterator[Table]:
    def theirs(problem: Problem, updates: str) -> tuple[float, dict[str, Any]]:
        reply = glmnet.reply(problem, method="relaxed", updates=updates)
        return reply["seconds"], reply

    def row(shape: Shape) -> Row:
        trial = _problem(shape, 0)
        _ours(trial)
        updates = min(GLMNET_UPDATES, key=lambda updates: theirs(trial, updates)[0])
        our_seconds, their_seconds, gaps = [], [], []
        for problem in (_problem(shape, seed) for seed in settings.rounds(3)):
            our_time, fit = best_of(partial(clocked, partial(_ours, problem)), settings.patience)
            their_time, reply = best_of(partial(theirs, problem, updates), settings.patience)
            our_seconds.append(our_time)
            their_seconds.append(their_time)
            gaps.append(_gaps(problem, fit, reply))
        worst = Gaps(*np.max(gaps, axis=0))
        return {
            "n × p": str(shape),
            **speed_up(our_seconds, {PEER: their_seconds}, 50, settings),
            **worst.cells(),
            AGREE: worst.within(ITERATIVE),
        }

    if not peer_version("glmnet", settings):
        return
    with remote_fits.started(settings.rscript, PEERS / "glmnet_fits.R", scales_y=True) as glmnet:
        theirs(_problem(Shape(40, 10), 0), GLMNET_UPDATES[0])  # R loads and compiles its code
        yield Table(
            "Relaxed Lasso",
            f"One 10-fold cross-validated fit over 100 penalties and 5 gammas, on one core. {DATA}"
            " A refit jumps when one variable enters early or late, so the curve gap here is the"
            f" median over the penalties, at the peer's gamma. {ITERATIVE.in_words()}",
            map(row, settings.shapes_or([Shape(100, 20), Shape(100, 500)])),
        )


def _problem(shape: Shape, seed: int) -> Problem:
    return tuning_problem(*draw_data(shape, seed), 0.0, seed)


def _ours(problem: Problem, **options: Any) -> Fit:
    method = RelaxedLasso(grid=problem.penalties.tolist(), folds=problem.folds.tolist(), **options)
    return method.fit(problem.X, problem.y)


def _gaps(problem: Problem, fit: Fit, reply: dict[str, Any]) -> Gaps:
    penalty, gamma, their_curve = reply["penalty"], reply["gamma"], np.array(reply["curve"])
    curve = _ours(problem, gamma=gamma).curve
    assert curve and fit.curve
    exact = RelaxedLasso(penalty, gamma=gamma).fit(problem.X, problem.y)
    return Gaps(
        curve=np.median(np.abs(their_curve / curve.values[: len(their_curve)] - 1)),
        choice=curve.values[np.abs(curve.penalties - penalty).argmin()] / fit.curve.values.min()
        - 1,
        fit=problem.fit_gap(exact.coef, np.array(reply["coef"])),
    )
