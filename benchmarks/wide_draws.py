"""The cost of a replication of every DGP, and of the estimators of normal means."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from benchmarks.settings import Settings, Shape
from benchmarks.tables import Table, duration
from benchmarks.timing import best_of, clocked
from simstudy.core.errors import InputError
from simstudy.dgp import beta, noise, x
from simstudy.dgp.base import DGP
from simstudy.dgp.custom import CustomDGP
from simstudy.dgp.data_file import DataFile
from simstudy.dgp.normal_means import NormalMeans
from simstudy.dgp.regression import Regression
from simstudy.dgp.treatment import Treatment
from simstudy.estimators.stein import OracleShrinkage, Pretest, Shrinkage, SteinRule, Unshrunk

MOST_GIVEN_COLUMNS = 1000  # beyond it, nobody types out a covariance matrix or a table
DIMENSIONS = 6, 48, 1000


def regression_table(shapes: Sequence[Shape], settings: Settings) -> Table:
    rows: dict[str, dict[str, str]] = {}
    with TemporaryDirectory() as folder:
        for shape in shapes:
            for name, make in _regressions(shape, Path(folder)).items():
                try:
                    cell = _draw_time(make(), settings)
                except InputError:
                    cell = "–"
                rows.setdefault(name, {"DGP": name})[str(shape)] = cell
    caption = (
        "One replication, on one core. A dash marks a DGP that does not apply, and a given"
        f" covariance or file is timed up to p = {MOST_GIVEN_COLUMNS:,}."
    )
    return Table("Every regression DGP", caption, list(rows.values()))


def means_table(settings: Settings) -> Table:
    variants: dict[str, dict[str, Any]] = {
        "draw": {},
        "draw, correlated": {"rho": 0.5, "spread": 10.0},
        "draw, estimated scale": {"scale_df": 20},
    }
    estimators = {
        "unshrunk": Unshrunk(),
        "shrinkage": Shrinkage(),
        "oracle_shrinkage": OracleShrinkage(),
        "james_stein": SteinRule(),
        "james_stein_plus": SteinRule(positive_part=True),
        "pretest": Pretest(),
    }
    rows = {name: {"Step": name} for name in [*variants, *estimators]}
    for K in DIMENSIONS:
        for name, options in variants.items():
            rows[name][f"K = {K:,}"] = _draw_time(NormalMeans(K, 5.0, **options), settings)
        dgp = NormalMeans(K, 5.0)
        truth = dgp.truth(1)
        for name, estimator in estimators.items():
            fit = estimator.with_truth(truth).fit_block
            # A block keeps its Wald statistics, so each fit gets a new one.
            blocks = (dgp.draw(truth, 1, block).data for block in range(settings.size(20, quick=1)))
            seconds = min(clocked(partial(fit, data))[0] for data in blocks)
            rows[name][f"K = {K:,}"] = duration(seconds / dgp.block_size)
    return Table("Normal means, step by step", "One replication, on one core.", list(rows.values()))


def _draw_time(dgp: DGP, settings: Settings) -> str:
    draw = partial(dgp.draw, dgp.truth(1), 1, 0)
    seconds, _ = best_of(partial(clocked, draw), settings.patience / 4)
    return duration(seconds / dgp.block_size)


def _regressions(shape: Shape, folder: Path) -> dict[str, Callable[[], DGP]]:
    n, p = shape

    def by_hand(rng: np.random.Generator) -> tuple[Any, Any, Any]:
        X = rng.standard_normal(shape)
        return X, X[:, 0] + rng.standard_normal(n), np.eye(1, p)[0]

    parts: dict[str, dict[str, Any]] = {
        "independent X": {},
        "AR(1) X": {"x": x.AR1(0.9)},
        "equicorrelated X": {"x": x.Equicorrelated(0.9)},
        "orthonormal X": {"x": x.Orthonormal()},
        "fixed X": {"fixed_x": True},
        "dense β": {"beta": beta.Dense()},
        "polynomially decaying β": {"beta": beta.PolynomialDecay()},
        "geometrically decaying β": {"beta": beta.GeometricDecay()},
        "t noise": {"noise": noise.StudentT()},
        "skewed noise": {"noise": noise.Skewed()},
        "heteroskedastic noise": {"noise": noise.Heteroskedastic()},
        "clustered noise": {"noise": noise.Clustered()},
    }
    if p <= MOST_GIVEN_COLUMNS:
        path, header = folder / f"{p}.csv", ",".join(f"x{j}" for j in range(p))
        table = np.random.default_rng(1).standard_normal((200, p))
        np.savetxt(path, table, delimiter=",", header=header, comments="")
        parts["given covariance"] = {"x": x.GivenCovariance((np.eye(p) + 0.5).tolist())}
        parts["rows resampled from a file"] = {"x": DataFile(str(path))}
    made = {name: partial(Regression, n, p, **options) for name, options in parts.items()}
    return {
        **made,
        "treatment": partial(Treatment, n, p),
        "a user's function": partial(CustomDGP, by_hand),
    }
