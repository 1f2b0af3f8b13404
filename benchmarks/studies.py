"""The sections that time a whole study beside a peer's: study, means and fixed."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks import workloads
from benchmarks.commands import Simulated, our_study, peer_study, scaled_peer_study
from benchmarks.machine import peer_version
from benchmarks.settings import PEERS, Settings, Shape
from benchmarks.tables import Row, Table, yes_or_no
from benchmarks.timing import speed_up
from simstudy.dgp.regression import Regression
from simstudy.dgp.x import AR1

MOST_ERRORS = 4.5  # how many Monte Carlo errors may separate two estimates of one risk
Runs = Sequence[Simulated]


def study(settings: Settings) -> Iterator[Table]:
    shapes, peer = settings.shapes_or(workloads.SHAPES), "SimDesign with glmnet"
    replications, counts = settings.size(1000, quick=40), (2, settings.size(100, quick=8))
    script = _simdesign("simdesign_study.R", workloads.axes(shapes), settings)
    installed = peer_version("SimDesign", settings) and peer_version("glmnet", settings)
    workloads.warm_up()
    ours, theirs = [], []
    for seed in settings.rounds(3):
        ours.append(our_study(workloads.regression(shapes), replications, jobs=2, seed=seed))
        if installed:
            theirs.append(scaled_peer_study(script, counts, replications, seed))
    yield Table(
        "A whole study",
        f"{workloads.regression_in_words(shapes)}, from the command line with two workers,"
        f" start-up included. {_scaling_note(peer, counts)}",
        [_speed_row(replications, ours, peer, theirs, 10, settings)],
    )
    yield _agreement("A whole study", ours, {peer: theirs})


def means(settings: Settings) -> Iterator[Table]:
    replications = settings.size(10**6, quick=10**4)
    counts = 10, settings.size(2500, quick=300)
    axes = workloads.DIMENSIONS, workloads.NONCENTRALITIES
    simdesign_script = _simdesign("simdesign_means.R", axes, settings)
    numpy_script = [sys.executable, PEERS / "numpy_means.py", *axes]
    workloads.warm_up()
    ours, alone, simdesign, numpy = [], [], [], []
    for seed in settings.rounds(2):
        ours.append(our_study(workloads.MEANS, replications, jobs=2, seed=seed))
        alone.append(our_study(workloads.MEANS, replications, jobs=1, seed=seed))
        numpy.append(peer_study(numpy_script, replications, seed))
        if peer_version("SimDesign", settings):
            simdesign.append(scaled_peer_study(simdesign_script, counts, replications, seed))
    per_core = speed_up(_seconds(alone), {"SimDesign": _seconds(simdesign)}, 100, settings)
    yield Table(
        "Normal means against SimDesign, core for core",
        f"{workloads.MEANS_IN_WORDS}. Each has one core, start-up and storage included."
        f" {_scaling_note('SimDesign', counts)}",
        [{"Replications": f"{replications:,}"} | per_core],
    )
    yield Table(
        "Normal means against bare NumPy",
        "Our wall time with two workers, storage included, may be twice that of NumPy on one core"
        " storing nothing.",
        [_speed_row(replications, ours, "bare NumPy", numpy, 0.5, settings)],
    )
    yield _agreement("Normal means", ours, {"SimDesign": simdesign, "bare NumPy": numpy})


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
            "OLS and ridge on the same X, each program on one core, start-up included."
            f" {_scaling_note(f'The {peer}', counts)}",
            [_speed_row(replications, ours, peer, theirs, 100, settings)],
        )
        yield _agreement(f"Fixed X, {shape}", ours, {peer: theirs})


def _simdesign(script: str, axes: tuple[str, str], settings: Settings) -> list[object]:
    return [settings.rscript, PEERS / "simdesign.R", PEERS / script, *axes]


def _sklearn_loop(shape: Shape, counts: tuple[int, int], replications: int, seed: int) -> Simulated:
    truth = Regression(*shape, fixed_x=True, x=AR1(0.5)).truth(seed)
    assert truth.fixed is not None
    with TemporaryDirectory() as folder:
        design = Path(folder, "design.npz")
        np.savez(design, X=truth.fixed.X, beta=truth.coef, penalty=workloads.RIDGE_PENALTY)
        script = [sys.executable, PEERS / "sklearn_fixed.py", design]
        return scaled_peer_study(script, counts, replications, seed)


def _seconds(runs: Runs) -> list[float]:
    return [run.seconds for run in runs]


def _speed_row(
    replications: int, ours: Runs, peer: str, theirs: Runs, target: float, settings: Settings
) -> Row:
    cells = speed_up(_seconds(ours), {peer: _seconds(theirs)}, target, settings)
    return {"Replications": f"{replications:,}"} | cells


def _scaling_note(peer: str, counts: tuple[int, int]) -> str:
    return (
        f"{peer} runs {counts[0]:,} and {counts[1]:,} replications, and its time is extrapolated"
        " along the line through the two, which counts its start-up once."
    )


def _agreement(name: str, ours: Runs, peers: Mapping[str, Runs]) -> Table:
    gaps = {
        peer: np.concatenate([_gaps(a.wmse, b.wmse) for a, b in zip(ours, theirs, strict=True)])
        for peer, theirs in peers.items()
        if theirs
    }
    agree = {peer: bool(values.max() <= MOST_ERRORS) for peer, values in gaps.items()}
    rows = [
        {
            "Peer": peer,
            "Risks compared": str(len(values)),
            "Root mean square gap": f"{np.sqrt(np.mean(values**2)):.1f}",
            "Largest gap": f"{values.max():.1f}",
            "Agree": yes_or_no(agree[peer]),
        }
        for peer, values in gaps.items()
    ]
    caption = (
        "Gaps between the peer's wmse and ours, in Monte Carlo errors. They agree if none exceeds"
        f" {MOST_ERRORS:g}. A loss that has no variance is left out."
    )
    return Table(f"{name}: accuracy", caption, rows, all(agree.values()))


def _gaps(ours: pd.DataFrame, theirs: pd.DataFrame) -> pd.Series:
    keys = [key for key in theirs if key in ours and key not in ("value", "mcse", "replications")]
    both = ours.merge(theirs, "outer", keys, suffixes=("", "_peer"), validate="one_to_one")
    both = both[both.mcse != np.inf]
    # A small sample of skewed losses often understates its own error, so ours is a floor for it.
    floor = both.mcse * np.sqrt(both.replications / both.replications_peer)
    error = np.hypot(both.mcse, np.maximum(both.mcse_peer, floor))
    return (both.value - both.value_peer).abs() / error
