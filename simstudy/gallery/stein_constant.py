"""The wmse of (1 − c/Q)·θ̂ against c (Hansen, Theorem 28.12)."""

import numpy as np
from matplotlib.figure import Figure

from simstudy.dgp.normal_means import NormalMeans
from simstudy.estimators.stein import SteinRule
from simstudy.gallery import risk
from simstudy.gallery.drawing import ONE_PANEL, Drawing, guide, label, shade, shades, stacked
from simstudy.report.style import colour

K, NONCENTRALITIES = 10, (0, 5, 20)
LARGEST_C = 18


def draw() -> Drawing:
    dgps = {size: NormalMeans(K=K, noncentrality=size) for size in NONCENTRALITIES}
    curves = risk.in_long_form(
        [
            {"noncentrality": size, "c": c} | risk.exact_risk(SteinRule(c), dgp.truth(risk.SEED))
            for size, dgp in dgps.items()
            for c in np.arange(4 * LARGEST_C + 1) / 4
        ]
    ).query("metric == 'wmse'")
    points = risk.simulated_risk(
        risk.scenario(dgp, {"stein": SteinRule(c)}, noncentrality=size, c=c)
        for size, dgp in dgps.items()
        for c in range(2, LARGEST_C + 1, 2)
    ).query("metric == 'wmse'")

    figure = Figure(ONE_PANEL)
    axes = figure.subplots()
    shade(axes, 0, 2 * (K - 2), colour("stein"))
    axes.axhline(K, color=colour("unshrunk"), linewidth=1.1)
    for size, ink in zip(dgps, shades(colour("stein"), len(dgps)), strict=True):
        curve = curves[curves.noncentrality == size]
        risk.plot_risk(axes, curve, points[points.noncentrality == size], "c", ink)
        label(axes, rf"$\lambda = {size}$", (K - 2, curve.value.min()), (5, -5), ink)
    for c, words in (K - 2, "James–Stein: $c = K - 2$"), (2 * (K - 2), "$2(K - 2)$"):
        guide(axes, c)
        label(axes, words, (c, 15), (-4, 0))
    label(axes, "unshrunk: $K$", (0.5, K), (2, 4), colour("unshrunk"))
    risk.explain_marks(axes, "lower left")
    axes.set(xlim=(0, LARGEST_C + 0.4), ylim=(-0.5, 16.2), xticks=range(0, LARGEST_C + 1, 2))
    axes.set(xlabel="Stein constant, $c$", ylabel="Weighted mean squared error")
    axes.set_title(rf"Any $0 < c < 2(K - 2)$ beats $\hat\theta$, whatever $\lambda$ is ($K = {K}$)")
    return Drawing(figure, stacked(simulated=points, exact=curves))
