"""The Lasso as least squares inside a diamond (Hansen, Figure 29.3)."""

from simstudy.estimators.lasso import Lasso
from simstudy.gallery.constrained import OLS_ESTIMATE, Geometry, X, y
from simstudy.gallery.drawing import Drawing, callout, label
from simstudy.report.style import MUTED, colour

TAU = 0.8


def draw() -> Drawing:
    lasso, ink = Lasso(tau=TAU, standardize=False, intercept=False), colour("lasso")
    geometry = Geometry.of(lasso, order=1, radius=TAU, path=lasso.path(X, y))
    drawing, plane, along = geometry.draw()

    first, second = geometry.estimate
    estimate = rf"$\hat\beta_\mathrm{{lasso}} = ({first:.2g},\ {second:.2g})$"
    penalty = rf"$\lambda = {geometry.solution.penalty.item():.2f}$"
    label(
        plane,
        r"$\hat\beta_\mathrm{lasso}$",
        geometry.estimate,
        (-22, 1),
        ink,
        va="center",
        fontsize=12,
    )
    label(plane, f"{estimate},  {penalty}", (4, -0.95), (-2, 0), ink)
    label(plane, rf"$|\beta_1| + |\beta_2| \leq \tau = {TAU:g}$", (0.4, -0.4), (6, -2), ink)
    label(plane, "contours of the\nsum of squares", (3.1, 1.4), colour=MUTED)
    turn = geometry.path.iloc[1]
    halfway = (turn.beta1 + OLS_ESTIMATE[0]) / 2, (turn.beta2 + OLS_ESTIMATE[1]) / 2
    callout(plane, "Lasso path", halfway, (16, 62), ink)
    words = rf"$\beta_1$ enters at" "\n" rf"$\tau = {turn.tau:.2f}$"
    callout(along, words, (turn.tau, turn.beta1), (32, 14), ink)
    plane.set_title("Lasso: the lowest contour touches the diamond at a corner")
    along.set_title("Coefficients leave zero one by one")
    return drawing
