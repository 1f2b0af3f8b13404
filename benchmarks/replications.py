"""The sections that time one cheap replication on one core: own and small."""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import partial

import numpy as np
import pandas as pd

from benchmarks import release, risks, workloads
from benchmarks.commands import Simulate, Simulated, pace, sized
from benchmarks.machine import peer_version
from benchmarks.peers import numpy_loops
from benchmarks.remote import Ask, serving
from benchmarks.settings import OWN, PEERS, Settings, Shape
from benchmarks.tables import AGREE, Row, Table
from benchmarks.timing import clocked, speed_up
from simstudy.core.arrays import Vector

FEW = 100  # replications in the shorter run
# The relative gaps within which two versions give the same risk. In about one draw in a hundred,
# the release left the last step of ridge's search short of the minimum.
SAME, SAME_FOR = 1e-9, {"ridge_loo": 1e-4}
# Each estimator's target, and the replications that take the release a second or so.
SMALL = {"ols": (3, 10_000)} | dict.fromkeys(["ridge_loo", "lasso_cv", "lasso_plugin"], (2, 3000))
METHOD = (
    "A replication's time is the slope between a short run and a long one, on one core, with"
    " storage and the summary but without start-up."
)


def own(settings: Settings) -> Iterator[Table]:
    counts, ours, simdesign, loop = (FEW, settings.size(30_000, quick=3000)), [], [], []
    in_r = workloads.simdesign("simdesign_own.R", ("30", "2"), settings)
    with _server() as ask:
        study = _warmed(ask, [str(OWN / "small.yaml")])
        for seed in settings.rounds(3):
            ours.append(pace(study, (FEW, 2 * counts[1]), seed))
            loop.append(_by_hand(numpy_loops.bare_loop, "least_squares", counts[1], seed))
            if peer_version("SimDesign", settings):
                simdesign.append(pace(in_r, counts, seed))
    yield Table(
        "A user's own functions",
        f"A 30 × 2 DGP and a one-line least-squares method. {METHOD} {risks.IN_WORDS}",
        [
            _beside("SimDesign", ours, simdesign, 2, settings),
            _beside("a bare Python loop", ours, loop, None, settings),
        ],
    )


def small(settings: Settings) -> Iterator[Table]:
    batched: list[Row] = []

    def row(shape: Shape, name: str) -> Row:
        words = ["dgp=sparse", f"dgp.n={shape.n}", f"dgp.p={shape.p}", f"estimator={name}"]
        target, many = SMALL[name][0], settings.size(SMALL[name][1], quick=10 * FEW)
        now, then = _warmed(ask, words), _warmed(ask_release, words)
        ours, theirs, numpy = [], [], []
        for seed in settings.rounds(3):
            ours.append(pace(now, (FEW, target * many), seed))
            theirs.append(pace(then, (FEW, many), seed))
            if name == "ols":
                numpy.append(_by_hand(partial(numpy_loops.batched_ols, shape), name, many, seed))
        if numpy:
            batched.append(_beside(f"batched NumPy, {shape}", ours, numpy, None, settings))
        gap = abs(now(FEW, 1).wmse.value.item() / then(FEW, 1).wmse.value.item() - 1)
        return {
            "n × p": str(shape),
            "Estimator": f"`{name}`",
            **speed_up(_seconds(ours), {release.NAME: _seconds(theirs)}, target, settings),
            "Gap in risk": f"{gap:.0e}",
            AGREE: bool(gap <= SAME_FOR.get(name, SAME)),
        }

    with _server() as ask, _server(release.environment(settings)) as ask_release:
        yield Table(
            "Small designs against the release",
            f"X is random. {METHOD} The two agree if one seed gives both the same risk, to {SAME}."
            f" Ridge gets {SAME_FOR['ridge_loo']}: its search now ends closer to the minimum.",
            (row(shape, name) for shape in settings.shapes_or([Shape(20, 8)]) for name in SMALL),
        )
    caption = f"NumPy draws from one stream, and stores nothing. {risks.IN_WORDS}"
    yield Table("`ols` against batched NumPy", caption, batched)


def _server(environment: Mapping[str, str] | None = None) -> AbstractContextManager[Ask]:
    return serving(sys.executable, PEERS / "timed_runs.py", environment)


def _warmed(ask: Ask, words: Sequence[str]) -> Simulate:
    """Return the study, once it has imported and compiled what it needs."""

    def simulate(replications: int, seed: int) -> Simulated:
        reply = ask({"words": sized(words, replications, seed)})
        return Simulated(reply["seconds"], pd.DataFrame(reply["wmse"]))

    simulate(FEW, 0)
    return simulate


def _by_hand(
    study: Callable[[int, np.random.Generator], Vector], label: str, count: int, seed: int
) -> Simulated:
    seconds, losses = clocked(partial(study, count, np.random.default_rng(seed)))
    risk = {"value": losses.mean(), "mcse": losses.std(ddof=1) / count**0.5, "replications": count}
    return Simulated(seconds / count, pd.DataFrame([{"estimator": label, **risk}]))


def _seconds(runs: Sequence[Simulated]) -> list[float]:
    return [run.seconds for run in runs]


def _beside(
    peer: str,
    ours: Sequence[Simulated],
    theirs: Sequence[Simulated],
    target: float | None,
    settings: Settings,
) -> Row:
    times = speed_up(_seconds(ours), {"The peer": _seconds(theirs)}, target, settings)
    return {"Peer": peer, **times, **risks.agreement(ours, theirs)}
