"""The sections that time one estimate of a treatment effect: selection and dml."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import numpy as np
from sklearn.linear_model import LassoCV, LassoLarsCV
from sklearn.model_selection import PredefinedSplit

import simstudy
from benchmarks.peers import effect_fits
from benchmarks.settings import BenchmarkError, Settings, Shape
from benchmarks.tables import AGREE, Row, Table
from benchmarks.timing import best_of, clocked, speed_up
from simstudy.core.draws import Sample
from simstudy.estimators.effect import EffectEstimator

FOLDS = 5
MOST_GAP = 0.5  # standard errors: a peer's Lasso stops early, or chooses from other penalties
Peer = Callable[[Sample], float]
METHOD = (
    "The data are `dgp=treatment` with both R² at 0.8. `fit` includes the checks of a user's data,"
    " which a study does not need. The gap is the largest between a peer's estimate and ours, in"
    f" standard errors, and they agree if it is within {MOST_GAP:g}."
)


def selection(settings: Settings) -> Iterator[Table]:
    peers = {"hdmpy": effect_fits.hdmpy_selection if _imported("hdmpy") else None}
    shapes = settings.shapes_or([Shape(100, 200), Shape(500, 200), Shape(1000, 1000)])
    ours = simstudy.DoubleSelection(errors="hc0")
    yield Table(
        "Double selection",
        f"One estimate with the plug-in penalty, on one core. {METHOD}",
        (row for shape in shapes for row in _rows(shape, ours, peers, 30, settings)),
    )


def dml(settings: Settings) -> Iterator[Table]:
    def rows(shape: Shape) -> Iterator[Row]:
        n, p = shape
        if n % FOLDS:
            raise BenchmarkError(f"its training sets must be equal, so n must divide by {FOLDS}.")
        folds, inner = np.arange(n) % FOLDS, np.arange(n - n // FOLDS) % FOLDS
        split = PredefinedSplit(inner)
        # Its grid stops where ours does, or at its own default if that comes sooner.
        learners = LassoCV(cv=split, eps=1e-2 if p >= len(inner) else 1e-3), LassoLarsCV(cv=split)
        peers = {
            f"DoubleML, `{type(learner).__name__}`": partial(effect_fits.doubleml, learner, folds)
            if _imported("doubleml")
            else None
            for learner in learners
        }
        lasso = simstudy.Lasso("cv", folds=inner.tolist())
        ours = simstudy.DML(learner=lasso, folds=folds.tolist(), errors="hc0")
        return _rows(shape, ours, peers, 20, settings)

    shapes = settings.shapes_or([Shape(100, 200), Shape(500, 200)])
    yield Table(
        "Double machine learning",
        "One estimate with five folds and a five-fold Lasso, on one core and on the same folds."
        f" The speed-up is over the faster learner. {METHOD}",
        (row for shape in shapes for row in rows(shape)),
    )


def _imported(peer: str) -> bool:
    """Import a peer before its clock starts, and return whether it is installed."""
    return bool(find_spec(peer) and import_module(peer))


def _rows(
    shape: Shape,
    method: EffectEstimator,
    peers: Mapping[str, Peer | None],
    target: float,
    settings: Settings,
) -> Iterator[Row]:
    dgp = simstudy.Treatment(*shape, r2_d=0.8, r2_y=0.8)

    def draw(seed: int) -> Any:
        return dgp.draw(dgp.truth(seed), seed, 0).data

    def timed(call: Callable[[Sample], Any], seed: int) -> tuple[float, Any]:
        # A sample remembers what was computed from it, so each call gets a new one.
        return best_of(lambda: clocked(partial(call, draw(seed))), settings.patience)

    ours: dict[str, Callable[[Sample], Any]] = {
        "`fit`": lambda data: method.fit(data.X, data.y, data.d),
        "in a study": lambda data: method.fit_block(data).estimates["effect"],
    }
    installed = {name: peer for name, peer in peers.items() if peer}
    ours["`fit`"](draw(0))
    seconds, answers = defaultdict(list), defaultdict(list)
    for seed in settings.rounds(3):
        for name, call in (ours | installed).items():
            time, answer = timed(call, seed)
            seconds[name].append(time)
            answers[name].append(answer)
    for name in ours:
        yield {
            "n × p": str(shape),
            "Called": name,
            **speed_up(seconds[name], {peer: seconds[peer] for peer in peers}, target, settings),
            **_agreement(answers[name], [answers[peer] for peer in installed]),
        }


def _agreement(ours: Sequence[Any], peers: Sequence[Sequence[float]]) -> Row:
    if not peers:
        return {"Gap": "", AGREE: "unknown"}
    values, errors = np.array([(estimate.value, estimate.se) for estimate in ours]).T
    gap = np.max(np.abs(np.array(peers) - values) / errors)
    return {"Gap": f"{gap:.1g}", AGREE: bool(gap <= MOST_GAP)}
