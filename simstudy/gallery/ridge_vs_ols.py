"""Ridge's total mse against λ on a fixed X, with the bound of Hansen's Theorem 29.2."""

import numpy as np
from matplotlib.figure import Figure
from scipy.optimize import brentq

from simstudy.dgp.beta import GivenBeta
from simstudy.dgp.regression import Regression
from simstudy.dgp.x import AR1
from simstudy.estimators.ridge import Ridge
from simstudy.gallery import risk
from simstudy.gallery.drawing import ONE_PANEL, Drawing, guide, label, shade, stacked
from simstudy.measures.settings import Measures
from simstudy.report.style import MUTED, colour

DGP = Regression(n=50, p=4, fixed_x=True, x=AR1(0.8), beta=GivenBeta((0.8, -0.4, 0.6, 0.2)))
UNWEIGHTED = Measures(weight="identity")


def draw() -> Drawing:
    truth = DGP.truth(risk.SEED)

    def exact(penalty: float) -> dict[str, float]:
        parts = risk.exact_risk(_ridge(penalty), truth, UNWEIGHTED.weight_for(truth))
        return {"penalty": penalty} | parts

    ols = exact(0.0)["wmse"]
    bound = 2 * DGP.sigma**2 / (truth.coef @ truth.coef)
    crossing = brentq(lambda penalty: exact(penalty)["wmse"] - ols, bound, 1e6)
    reach = 1.4 * crossing
    curves = risk.in_long_form([exact(penalty) for penalty in np.linspace(0, reach, 201)])
    points = risk.simulated_risk(
        risk.scenario(DGP, {"ridge": _ridge(penalty)}, measures=UNWEIGHTED, penalty=penalty)
        for penalty in np.linspace(0, reach, 11)
    )

    figure, ink = Figure(ONE_PANEL), colour("ridge")
    axes = figure.subplots()
    shade(axes, 0, bound, ink)
    shade(axes, 0, crossing, ink)
    risk.plot_parts(axes, curves, points, "penalty", ink)
    axes.axhline(ols, color=colour("ols"), linewidth=1.1)
    guide(axes, bound)
    guide(axes, crossing)
    top = 1.22 * ols
    label(axes, rf"bound: $2\sigma^2/\Vert\beta\Vert^2 = {bound:.1f}$", (bound, top), (4, 0))
    label(axes, rf"crossing: $\lambda = {crossing:.1f}$", (crossing, top), (-4, 0))
    label(axes, "OLS", (0.45 * reach, ols), (0, 4), colour("ols"))
    x = 0.5 * reach
    label(axes, "ridge", (x, exact(x)["wmse"]), (8, -7), ink, weight="bold")
    x = 0.78 * reach
    label(axes, "squared bias", (x, exact(x)["bias2"]), (2, -12), MUTED)
    label(axes, "variance", (x, exact(x)["variance"]), (2, 7), MUTED)
    risk.explain_marks(axes, (0.33, 0.02))
    axes.set(xlim=(-0.015 * reach, 1.015 * reach), ylim=(-0.02 * ols, 1.3 * ols))
    axes.set(xlabel=r"Ridge penalty, $\lambda$", ylabel="Total mean squared error")
    axes.set_title(f"Ridge beats OLS up to the bound, and beyond ($n = {DGP.n}$, $p = {DGP.p}$)")
    marks = {"ols": exact(0.0), "bound": exact(bound), "crossing": exact(crossing)}
    marked = {name: risk.in_long_form([row]) for name, row in marks.items()}
    numbers = stacked(simulated=points, exact=curves, **marked)
    return Drawing(figure, numbers.replace({"metric": {"wmse": "mse"}}))


def _ridge(penalty: float) -> Ridge:
    return Ridge(penalty, standardize=False, intercept=False)  # as the theorem has it
