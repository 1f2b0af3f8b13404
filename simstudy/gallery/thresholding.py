"""Ridge, the Lasso and selection as functions of OLS, when X'X = I (Hansen, Figure 29.4)."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from simstudy.estimators.lasso import Lasso, PostLasso
from simstudy.estimators.ridge import Ridge
from simstudy.gallery.drawing import Drawing, axes_through_origin, label, stacked
from simstudy.report.style import MUTED, colour

SLOPE, THRESHOLD, REACH = 0.7, 1.0, 1.8
RULES = {
    "ridge": Ridge(1 / SLOPE - 1, standardize=False, intercept=False),
    "lasso": Lasso(2 * THRESHOLD, standardize=False, intercept=False),
    "post_lasso": PostLasso(2 * THRESHOLD, standardize=False, intercept=False),
}
WORDS = {  # the title, the formula, and whose colour
    "ridge": ("Ridge shrinks in proportion", r"$b\,/\,(1 + \lambda)$", "ridge"),
    "lasso": ("The Lasso shifts to zero", r"$\mathrm{sign}(b)\,(|b| - \lambda/2)_+$", "lasso"),
    "post_lasso": ("Selection keeps or drops", r"$b \cdot 1\{|b| > \lambda/2\}$", "post_lasso_cv"),
}


def draw() -> Drawing:
    past_the_jump = np.array([-1, 1]) * (THRESHOLD + 1e-6)
    ols = np.union1d(np.linspace(-REACH, REACH, 37).round(12), past_the_jump)
    # With X = I the OLS estimate is y, so one fit applies a rule to every value.
    curves = {
        name: pd.DataFrame({"ols": ols, "estimate": rule.fit(np.eye(len(ols)), ols).coef})
        for name, rule in RULES.items()
    }
    figure = Figure((10, 3.8))
    panels = figure.subplots(1, len(RULES), sharey=True)
    for axes, (name, curve) in zip(panels, curves.items(), strict=True):
        title, formula, estimator = WORDS[name]
        ink = colour(estimator)
        axes_through_origin(axes)
        axes.plot(ols, ols, "--", color=MUTED, linewidth=0.9)
        axes.plot(ols, curve.estimate, ":", color=ink, linewidth=1.1)  # shows across the jumps
        for _, piece in curve.groupby((curve.estimate.diff() > THRESHOLD / 2).cumsum()):
            axes.plot(piece.ols, piece.estimate, color=ink, linewidth=2.6)
        label(axes, formula, (0, -1.45), (6, 0), ink, fontsize=10)
        axes.set(xlim=(-REACH, REACH), ylim=(-REACH, REACH), xticks=[-1, 0, 1], yticks=[-1, 0, 1])
        axes.set(title=title, xlabel="OLS estimate, $b$")
    label(panels[0], "OLS", (1.4, 1.4), (-4, 2), MUTED)
    panels[0].set_ylabel("Penalised estimate")
    return Drawing(figure, stacked(**curves))
