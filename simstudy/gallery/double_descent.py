"""The double_descent study, with the limits of its risks as n and p grow together."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from simstudy.config import load_study
from simstudy.core.arrays import Vector
from simstudy.dgp.regression import Regression
from simstudy.gallery import risk
from simstudy.gallery.drawing import ONE_PANEL, Drawing, callout, guide, label, shade, stacked
from simstudy.report.style import INK, MUTED, colour, markers
from simstudy.theory.random_design import limiting_ridge_risk

REPLICATIONS = 100
UNSETTLED = 4  # with p so near to n, a few draws dominate either mean, and no point is drawn
RATIOS = np.geomspace(0.1, 10, 400)  # an even count steps over the pole at p = n


def draw() -> Drawing:
    scenarios = load_study("double_descent", [f"replications={REPLICATIONS}"]).scenarios
    dgp = scenarios[0].dgp
    assert isinstance(dgp, Regression) and dgp.snr
    n, sigma, null_risk = dgp.shape[0], dgp.sigma, dgp.snr * dgp.sigma**2
    scenarios = tuple(one for one in scenarios if abs(one.settings["dgp.p"] - n) > UNSETTLED)
    points = risk.simulated_risk(scenarios).query("metric == 'wmse'")
    points.insert(1, "p_over_n", points["dgp.p"] / n)

    def limit(estimator: str, penalties: Vector) -> pd.DataFrame:
        risks = np.vectorize(limiting_ridge_risk)(RATIOS, penalties, np.sqrt(null_risk), sigma)
        return pd.DataFrame({"p_over_n": RATIOS, "estimator": estimator, "value": risks})

    # Leave-one-out tends to the best penalty, which is λ/n = (p/n)/snr.
    curves = pd.concat([limit("ridgeless", 0 * RATIOS), limit("ridge_loo", RATIOS / dgp.snr)])

    figure = Figure(ONE_PANEL)
    axes = figure.subplots()
    for name, marker in markers(curves.estimator).items():
        curve = curves[curves.estimator == name]
        axes.plot(curve.p_over_n, curve.value, color=colour(name))
        risk.plot_points(axes, points[points.estimator == name], "p_over_n", colour(name), marker)
    guide(axes, 1)
    shade(axes, 1 - UNSETTLED / n, 1 + UNSETTLED / n, INK)
    note = "near $p = n$, leave-one-out sometimes\nshrinks too little, and has heavy tails"
    callout(axes, note, (1, 0.8), (28, 0), MUTED, fontsize=9)
    axes.axhline(null_risk, color=MUTED, linewidth=1, linestyle="--")
    label(axes, r"$\hat\beta = 0$", (0.1, null_risk), (2, 3), MUTED)
    label(axes, "least squares\nof minimum norm", (1.2, 8), (6, 0), MUTED)
    label(axes, "ridge, tuned by\nleave-one-out", (3, 2.9), (2, -4), colour("ridge_loo"))
    risk.explain_marks(axes, "upper left", curve=r"limit as $n \to \infty$")
    ticks = [0.1, 0.2, 0.5, 1, 2, 5, 10]
    axes.set(xscale="log", xlim=(0.095, 10.5), ylim=(0, 13))
    axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    axes.set(xlabel=r"Regressors per observation, $p\,/\,n$", ylabel="Mean squared error")
    axes.set_title(
        f"Least squares peaks at $p = n$; ridge at its best penalty does not ($n = {n}$)"
    )
    return Drawing(figure, stacked(simulated=points, limit=curves.assign(metric="wmse")))
