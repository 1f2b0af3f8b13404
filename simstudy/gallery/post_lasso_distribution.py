"""Post-Lasso's sampling distribution beside OLS's, when a correlated regressor is often dropped."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure

from simstudy.dgp.beta import GivenBeta
from simstudy.dgp.regression import Regression
from simstudy.dgp.x import AR1
from simstudy.estimators.lasso import PostLasso, plugin_factor
from simstudy.estimators.least_squares import OLS
from simstudy.gallery import risk
from simstudy.gallery.drawing import TWO_PANELS, Drawing, guide, label, stacked
from simstudy.measures.settings import Measures
from simstudy.report.style import colour

BETA, RHO = (2.0, -0.75), 0.5
DGP = Regression(n=100, p=10, fixed_x=True, x=AR1(RHO), beta=GivenBeta(BETA))
PENALTY = plugin_factor(*DGP.shape) * DGP.sigma  # the plug-in level, were σ known
ESTIMATORS = {"ols": OLS(), "post_lasso_plugin": PostLasso(PENALTY)}
NAMES = {"ols": "OLS", "post_lasso_plugin": "post-Lasso"}
REPLICATIONS, BIN_WIDTH, REACH = 10_000, 0.04, 0.97


def draw() -> Drawing:
    followed = Measures(coefficients=(1, 2))
    scenario = risk.scenario(DGP, ESTIMATORS, replications=REPLICATIONS, measures=followed)
    with risk.simulation([scenario]) as results:
        draws = results.replications()
    numbers = pd.concat(
        _distribution(draws[draws.estimator == name], name, j) for j in (1, 2) for name in NAMES
    )

    figure = Figure(TWO_PANELS)
    strong, weak = figure.subplots(1, 2, sharey=True)
    for j, axes in enumerate((strong, weak), start=1):
        _plot(axes, numbers[numbers.coefficient == j], j)
    dropped = numbers.query("series == 'zero' and coefficient == 2 and estimator != 'ols'")
    top, ink = weak.get_ylim()[1], colour("post_lasso_plugin")
    arrow = {"arrowstyle": "-|>", "color": ink, "linewidth": 2.2, "shrinkB": 0, "shrinkA": 0}
    weak.annotate("", (0, 0.5 * top), (0, 0), arrowprops=arrow)
    label(weak, f"exactly zero\nin {dropped.value.item():.0%}", (0, 0.5 * top), (0, 2), ink)
    strong.set(ylabel="Density", title="One regressor takes up the effect of another…")
    weak.set_title(f"…whenever the Lasso drops it (correlation {RHO})")
    return Drawing(figure, numbers)


def _distribution(draws: pd.DataFrame, estimator: str, j: int) -> pd.DataFrame:
    """The share of exact zeros, the density of the other draws, and the intervals' coverage."""
    estimates = BETA[j - 1] + draws[f"error[{j}]"].to_numpy()
    nonzero = estimates[estimates != 0]
    first, last = np.floor(np.array([nonzero.min(), nonzero.max()]) / BIN_WIDTH)
    edges = np.arange(first, last + 2) * BIN_WIDTH
    density = np.histogram(nonzero, edges)[0] / (len(draws) * BIN_WIDTH)
    return stacked(
        zero=pd.DataFrame({"value": [np.mean(estimates == 0)]}),
        coverage=pd.DataFrame({"value": [draws[f"covered[{j}]"].mean()]}),
        density=pd.DataFrame({"value": density, "low": edges[:-1], "high": edges[1:]}),
    ).assign(estimator=estimator, coefficient=j, truth=BETA[j - 1], replications=len(draws))


def _plot(axes: Axes, numbers: pd.DataFrame, j: int) -> None:
    for name, own in numbers.groupby("estimator"):
        bins, ink = own[own.series == "density"], colour(name)
        words = f"{NAMES[name]}: {own[own.series == 'coverage'].value.item():.0%}"
        fill = to_rgba(ink, 0.08 if name == "ols" else 0.3)
        edges = [*bins.low, bins.high.iloc[-1]]
        axes.stairs(bins.value, edges, fill=True, fc=fill, ec=ink, lw=1.3, label=words)
    truth = BETA[j - 1]
    guide(axes, truth, dashes="--")
    axes.legend(title="95% intervals cover", loc="upper right", alignment="left")
    axes.set(xlim=(truth - 0.85 * REACH, truth + REACH), ylim=(0, 3.6))
    axes.set_xlabel(rf"Estimate of $\beta_{j} = {truth:g}$")
