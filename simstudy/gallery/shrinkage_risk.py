"""Squared bias, variance and wmse of (1 − w)·θ̂ against w (Hansen, Theorem 28.11)."""

import numpy as np
from matplotlib.figure import Figure

from simstudy.dgp.normal_means import NormalMeans
from simstudy.estimators.stein import OracleShrinkage, Shrinkage
from simstudy.gallery import risk
from simstudy.gallery.drawing import ONE_PANEL, Drawing, guide, label, shade, stacked
from simstudy.report.style import MUTED, colour

K, NONCENTRALITY = 6, 10


def draw() -> Drawing:
    dgp = NormalMeans(K=K, noncentrality=NONCENTRALITY)
    truth = dgp.truth(risk.SEED)
    best = OracleShrinkage().with_truth(truth).w

    def exact(w: float) -> dict[str, float]:
        return {"w": w} | risk.exact_risk(Shrinkage(w), truth)

    curves = risk.in_long_form([exact(w) for w in np.arange(101) / 100])
    points = risk.simulated_risk(
        risk.scenario(dgp, {"shrinkage": Shrinkage(w)}, w=w) for w in np.arange(11) / 10
    )

    figure, ink = Figure(ONE_PANEL), colour("shrinkage")
    axes = figure.subplots()
    shade(axes, 0, 2 * best, ink)
    risk.plot_parts(axes, curves, points, "w", ink)
    axes.axhline(K, color=colour("unshrunk"), linewidth=1.1)
    for w, words in (best, r"best: $K/(K+\lambda)$"), (2 * best, r"$2K/(K+\lambda)$"):
        guide(axes, w)
        label(axes, words, (w, 9.9), (-4, 0))
    label(axes, r"unshrunk: $K$", (0.03, K), (2, 4), colour("unshrunk"))
    label(axes, "wmse", (0.55, exact(0.55)["wmse"]), (-4, 8), ink, weight="bold")
    label(axes, "squared bias\n" r"$w^2\lambda$", (0.78, 5.6), (2, -2), MUTED)
    label(axes, "variance\n$K(1-w)^2$", (0.22, exact(0.22)["variance"]), (-4, -4), MUTED)
    risk.explain_marks(axes, (0.01, 0.68))
    axes.set(xlim=(-0.015, 1.015), ylim=(-0.2, 10.6))
    axes.set(xlabel="Shrinkage weight, $w$", ylabel="Weighted mean squared error")
    axes.set_title(rf"Shrinkage trades variance for bias ($K = {K}$, $\lambda = {NONCENTRALITY}$)")
    marks = {"best": exact(best), "crossing": exact(2 * best)}
    marked = {name: risk.in_long_form([row]) for name, row in marks.items()}
    return Drawing(figure, stacked(simulated=points, exact=curves, **marked))
