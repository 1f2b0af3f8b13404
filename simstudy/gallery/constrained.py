"""Least squares under a constraint, on the two-regressor example of Hansen's chapter 29."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure

from simstudy.core.arrays import Matrix, squared_norms
from simstudy.core.fits import CoefficientPath
from simstudy.estimators.lasso import Lasso
from simstudy.estimators.ridge import Ridge
from simstudy.gallery.drawing import Drawing, axes_through_origin, dot, guide, label, stacked
from simstudy.gallery.norm_balls import CIRCLE, unit_ball
from simstudy.report.style import FAINT, INK, MUTED, colour

OLS_ESTIMATE = np.array([1.5, 0.75])
GRAM = np.array([[1.54161803, 2.55753321], [2.55753321, 6.65668444]])
X = np.linalg.cholesky(GRAM).T  # any data with this X'X and this OLS estimate give the same picture
y = X @ OLS_ESTIMATE
CONTOURS = (0.5, 0.75, 1.0)  # sizes, relative to the one that touches the constraint


@dataclass(frozen=True, eq=False)
class Geometry:
    """The numbers behind one of the two pictures."""

    name: str  # of the estimator
    solution: pd.DataFrame  # one row
    path: pd.DataFrame  # from zero to OLS
    constraint: pd.DataFrame
    contours: pd.DataFrame

    @classmethod
    def of(
        cls, estimator: Ridge | Lasso, order: float, radius: float, path: CoefficientPath
    ) -> "Geometry":
        fit = estimator.fit(X, y)
        touching = np.linalg.norm(X @ (fit.coef - OLS_ESTIMATE))
        ellipses = [
            OLS_ESTIMATE + size * touching * np.linalg.solve(X, CIRCLE.T).T for size in CONTOURS
        ]
        return cls(
            type(estimator).__name__.lower(),
            _points(fit.coef[None]).assign(penalty=fit.penalty, tau=estimator.tau),
            _points(path.coef).assign(penalty=path.penalties, tau=path.tau),
            _points(radius * unit_ball(order)),
            pd.concat(map(_points, ellipses), keys=CONTOURS),
        )

    @property
    def estimate(self) -> tuple[float, float]:
        return self.solution.beta1.item(), self.solution.beta2.item()

    def draw(self) -> tuple[Drawing, Axes, Axes]:
        """The plane, and beside it the coefficients against τ. The caller adds the words."""
        figure = Figure((10.6, 4.2))
        plane, along = figure.subplots(1, 2, width_ratios=[1.6, 1])
        self._draw_plane(plane)
        self._draw_coefficients(along)
        parts = {name: getattr(self, name) for name in ("solution", "path", "constraint")}
        numbers = stacked(**parts, ols=_points(OLS_ESTIMATE[None]), contour=self.contours)
        return Drawing(figure, numbers), plane, along

    def _draw_plane(self, axes: Axes) -> None:
        ink = colour(self.name)
        axes_through_origin(axes)
        edge = self.constraint
        axes.fill(edge.beta1, edge.beta2, facecolor=to_rgba(ink, 0.12), edgecolor=ink, linewidth=1)
        for size, contour in self.contours.groupby(level=0):
            axes.plot(contour.beta1, contour.beta2, color=INK if size == 1 else FAINT, linewidth=1)
        axes.plot(self.path.beta1, self.path.beta2, color=ink, linewidth=2.4)
        dot(axes, self.estimate, ink)
        dot(axes, tuple(OLS_ESTIMATE), colour("ols"))
        label(
            axes,
            r"$\hat\beta_\mathrm{ols}$",
            tuple(OLS_ESTIMATE),
            (6, -5),
            va="center",
            fontsize=12,
        )
        axes.set(xlim=(-1.3, 4), ylim=(-1.15, 2.15), xlabel=r"$\beta_1$", ylabel=r"$\beta_2$")
        axes.set_yticks([-1, 0, 1, 2])

    def _draw_coefficients(self, axes: Axes) -> None:
        ink, tau, slack = colour(self.name), self.solution.tau.item(), self.path.tau.max()
        taus = [*self.path.tau, 1.3 * slack]
        axes.axvspan(slack, taus[-1], color=FAINT, alpha=0.2, linewidth=0)
        for j, dashes in enumerate(("-", "--")):
            axes.plot(taus, [*self.path[f"beta{j + 1}"], OLS_ESTIMATE[j]], dashes, color=ink)
            dot(axes, (tau, self.estimate[j]), ink)
            label(
                axes,
                rf"$\hat\beta_{j + 1}$",
                (taus[-1], OLS_ESTIMATE[j]),
                (-8, 3),
                ink,
                fontsize=12,
            )
        guide(axes, tau)
        label(axes, "OLS\n$\\lambda = 0$", (1.15 * slack, 0.2), colour=MUTED)
        axes.set(xlim=(0, taus[-1]), ylim=(-0.06, 1.75), yticks=[0, 0.5, 1, 1.5])
        axes.set(xlabel=r"Size of the constraint, $\tau$", ylabel="Coefficient")


def _points(coef: Matrix) -> pd.DataFrame:
    excess = squared_norms((coef - OLS_ESTIMATE) @ X.T)
    return pd.DataFrame({"beta1": coef[:, 0], "beta2": coef[:, 1], "sse_above_ols": excess})
