"""Exact risk curves, with simulated points on top."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from simstudy.core.truth import Truth
from simstudy.core.weights import Weight
from simstudy.dgp.base import DGP
from simstudy.engine.runner import run_study
from simstudy.engine.study import Scenario, Study
from simstudy.estimators.base import Estimator
from simstudy.gallery.drawing import BAND_Z
from simstudy.measures.settings import Measures
from simstudy.report.style import MUTED
from simstudy.store.results import StoredResults

SEED, REPLICATIONS = 1, 2000
PARTS = ["bias2", "variance", "wmse"]
_POINT: dict[str, Any] = {"markersize": 4, "elinewidth": 1, "capsize": 2.5}


def scenario(
    dgp: DGP,
    estimators: dict[str, Estimator],
    replications: int = REPLICATIONS,
    measures: Measures | None = None,
    **settings: float,
) -> Scenario:
    """Its settings become columns of the simulated risk."""
    return Scenario(
        dgp=dgp,
        estimators=estimators,
        settings=settings,
        measures=measures or Measures(),
        seed=SEED,
        replications=replications,
    )


@contextmanager
def simulation(scenarios: Iterable[Scenario]) -> Iterator[StoredResults]:
    """A study whose store lasts as long as this block. Each is too short to repay more workers."""
    with TemporaryDirectory(prefix="simstudy-") as folder:
        study = Study(name="figure", scenarios=tuple(scenarios), plot=False)
        yield run_study(study, Path(folder, study.name), jobs=1)


def simulated_risk(scenarios: Iterable[Scenario]) -> pd.DataFrame:
    """A row for each scenario, estimator and metric."""
    with simulation(scenarios) as results:
        summary = results.summary
        columns = [*results.swept, "estimator", "metric", "value", "mcse", "exact", "replications"]
        return summary.loc[summary.metric.isin(PARTS), columns]


def exact_risk(
    estimator: Estimator, truth: Truth, weight: Weight | None = None
) -> dict[str, float]:
    """Each of the PARTS."""
    weight = weight or truth.weight
    error = estimator.exact(truth, weight)
    assert error is not None
    bias2, variance = weight.form(error.bias), error.weighted_variance
    return dict(zip(PARTS, (bias2, variance, bias2 + variance), strict=True))


def in_long_form(rows: list[dict[str, Any]]) -> pd.DataFrame:
    """Rows of settings and PARTS, laid out like the simulated risk."""
    wide = pd.DataFrame(rows)
    return wide.melt([key for key in wide if key not in PARTS], var_name="metric")


def plot_points(axes: Axes, points: pd.DataFrame, x: str, colour: str, marker: str = "o") -> None:
    bars = BAND_Z * points.mcse
    axes.errorbar(points[x], points.value, bars, fmt=marker, color=colour, zorder=4, **_POINT)


def plot_risk(
    axes: Axes, curve: pd.DataFrame, points: pd.DataFrame, x: str, colour: str, dashes: str = "-"
) -> None:
    axes.plot(curve[x], curve.value, dashes, color=colour, linewidth=2.1 if dashes == "-" else 1.4)
    plot_points(axes, points, x, colour)


def plot_parts(axes: Axes, curves: pd.DataFrame, points: pd.DataFrame, x: str, colour: str) -> None:
    """The risk in colour, over its squared bias and variance in grey."""
    for part, ink, dashes in zip(PARTS, (MUTED, MUTED, colour), ("--", "-.", "-"), strict=True):
        curve, own = curves[curves.metric == part], points[points.metric == part]
        plot_risk(axes, curve, own, x, ink, dashes)


def explain_marks(axes: Axes, where: Any, curve: str = "exact") -> None:
    line = Line2D([], [], color=MUTED)
    point = axes.errorbar([np.nan], [np.nan], [1], fmt="o", color=MUTED, **_POINT)
    axes.legend([line, point], [curve, "simulated, 95% interval"], loc=where, fontsize=9)
