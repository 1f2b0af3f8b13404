"""The positive-part James–Stein rule's wmse/K against λ/K (Hansen, Figure 28.3)."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from simstudy.dgp.normal_means import NormalMeans
from simstudy.estimators.stein import SteinRule
from simstudy.gallery import risk
from simstudy.gallery.drawing import ONE_PANEL, Drawing, label, shades, stacked
from simstudy.report.style import colour

SIZES, REACH = (4, 6, 12, 48), 5
NAME, RULE = "james_stein_plus", SteinRule(positive_part=True)


def draw() -> Drawing:
    curves = risk.in_long_form(
        [
            {"K": K, "noncentrality_over_K": x} | risk.exact_risk(RULE, _dgp(K, x).truth(risk.SEED))
            for K in SIZES
            for x in np.arange(20 * REACH + 1) / 20
        ]
    )
    points = risk.simulated_risk(
        risk.scenario(_dgp(K, x), {NAME: RULE}, replications=10_000, K=K, noncentrality_over_K=x)
        for K in SIZES
        for x in np.arange(2 * REACH + 1) / 2
    )
    curves, points = _over_K(curves), _over_K(points)

    figure = Figure(ONE_PANEL)
    axes = figure.subplots()
    axes.axhline(1, color=colour("unshrunk"), linewidth=1.1)
    for K, ink in zip(SIZES, shades(colour(NAME), len(SIZES)), strict=True):
        curve = curves.query(f"K == {K}")
        risk.plot_risk(axes, curve, points.query(f"K == {K}"), "noncentrality_over_K", ink)
        label(axes, f"$K = {K}$", (0, curve.value.iloc[0]), (-7, 0), ink)
    label(axes, "unshrunk", (0, 1), (4, 4), colour("unshrunk"))
    risk.explain_marks(axes, "lower right")
    axes.set(xlim=(-0.7, REACH + 0.1), ylim=(-0.03, 1.08))
    axes.set(xlabel=r"Noncentrality per dimension, $\lambda\,/\,K$", ylabel=r"wmse$\,/\,K$")
    axes.set_title("Positive-part James–Stein gains most near zero, and in many dimensions")
    return Drawing(figure, stacked(simulated=points, exact=curves))


def _dgp(K: int, noncentrality_over_K: float) -> NormalMeans:
    return NormalMeans(K=K, noncentrality=K * noncentrality_over_K)


def _over_K(risks: pd.DataFrame) -> pd.DataFrame:
    wmse = risks[risks.metric == "wmse"]
    scaled = {key: wmse[key] / wmse.K for key in ("value", "mcse", "exact") if key in wmse}
    return wmse.assign(metric="wmse_over_K", **scaled)
