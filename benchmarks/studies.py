"""The sections that time a whole study beside a peer's: study, means and fixed."""

import sys
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks import risks, workloads
from benchmarks.commands import Simulated, extrapolated, our_study, peer_study
from benchmarks.machine import peer_version
from benchmarks.settings import PEERS, Settings, Shape
from benchmarks.tables import Row, Table
from benchmarks.timing import speed_up
from simstudy import AR1, Regression

Runs = Sequence[Simulated]


def study(settings: Settings) -> Iterator[Table]:
    shapes, peer = settings.shapes_or(workloads.SHAPES), "SimDesign with glmnet"
    replications, counts = settings.size(1000, quick=40), (4, settings.size(64, quick=8))
    simdesign = workloads.simdesign("simdesign_study.R", workloads.axes(shapes), settings)
    installed = peer_version("SimDesign", settings) and peer_version("glmnet", settings)
    words = [*workloads.regression(shapes), "keep_estimates=true"]
    workloads.warm_up()
    ours, theirs = [], []
    for seed in settings.rounds(2):
        ours.append(our_study(words, replications, jobs=2, seed=seed))
        if installed:
            theirs.append(extrapolated(simdesign, counts, replications, seed))
    yield Table(
        "The regression study",
        f"{workloads.regression_in_words(shapes)}, from the command line with two workers. Start-up"
        f" and storing the coefficients are included. {_note(peer, counts)}",
        [_row(replications, ours, peer, theirs, 17, settings)],
    )


def means(settings: Settings) -> Iterator[Table]:
    replications = settings.size(10**6, quick=10**4)
    counts = 10, settings.size(2500, quick=300)
    axes = workloads.DIMENSIONS, workloads.NONCENTRALITIES
    in_r = workloads.simdesign("simdesign_means.R", axes, settings)
    numpy_script = [sys.executable, PEERS / "numpy_means.py", *axes]
    workloads.warm_up()
    ours, alone, simdesign, numpy = [], [], [], []
    for seed in settings.rounds(2):
        ours.append(our_study(workloads.MEANS, replications, jobs=2, seed=seed))
        numpy.append(peer_study(numpy_script, replications, seed))
        alone.append(our_study(workloads.MEANS, replications, jobs=1, seed=seed))
        if peer_version("SimDesign", settings):
            simdesign.append(extrapolated(in_r, counts, replications, seed))
    yield Table(
        "Normal means against SimDesign, core for core",
        f"{workloads.MEANS_IN_WORDS}. Each has one worker, start-up and storage included."
        f" {_note('SimDesign', counts)}",
        [_row(replications, alone, "SimDesign", simdesign, 100, settings)],
    )
    yield Table(
        "Normal means against bare NumPy",
        "Our wall time with two workers, storage included, may be twice that of NumPy on one core"
        " storing nothing.",
        [_row(replications, ours, "bare NumPy", numpy, 0.5, settings)],
    )


def fixed(settings: Settings) -> Iterator[Table]:
    replications, peer = settings.size(10**5, quick=2000), "scikit-learn loop"
    counts = 2, settings.size(1500, quick=200)
    workloads.warm_up()
    for shape in settings.shapes_or([Shape(200, 100)]):
        ours, theirs = [], []
        for seed in settings.rounds(2):
            ours.append(our_study(workloads.fixed_x(shape), replications, jobs=1, seed=seed))
            theirs.append(_sklearn_loop(shape, counts, replications, seed))
        yield Table(
            f"Fixed X, {shape}",
            "OLS and ridge on the same X, each program with one worker, start-up included."
            f" {_note(f'The {peer}', counts)}",
            [_row(replications, ours, peer, theirs, 100, settings)],
        )


def _sklearn_loop(shape: Shape, counts: tuple[int, int], replications: int, seed: int) -> Simulated:
    truth = Regression(*shape, fixed_x=True, x=AR1(0.5)).truth(seed)
    assert truth.fixed is not None
    with TemporaryDirectory() as folder:
        design = Path(folder, "design.npz")
        np.savez(design, X=truth.fixed.X, beta=truth.coef, penalty=workloads.RIDGE_PENALTY)
        loop = partial(peer_study, [sys.executable, PEERS / "sklearn_fixed.py", design])
        return extrapolated(loop, counts, replications, seed)


def _row(
    replications: int, ours: Runs, peer: str, theirs: Runs, target: float, settings: Settings
) -> Row:
    our_seconds, their_seconds = ([run.seconds for run in runs] for runs in (ours, theirs))
    return {
        "Replications": f"{replications:,}",
        **speed_up(our_seconds, {peer: their_seconds}, target, settings),
        **risks.agreement(ours, theirs),
    }


def _note(peer: str, counts: tuple[int, int]) -> str:
    return (
        f"{peer} runs {counts[0]:,} and {counts[1]:,} replications, and its time is extrapolated"
        f" along the line through the two, which counts its start-up once. {risks.IN_WORDS}"
    )
