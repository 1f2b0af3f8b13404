"""The unit balls of the p-norms."""

import numpy as np
import pandas as pd
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure

from simstudy.core.arrays import Matrix
from simstudy.gallery.drawing import Drawing, axes_through_origin, stacked
from simstudy.report.style import MUTED, colour
from simstudy.theory.norms import norm

BALLS = {  # by order: how it is written, what it is, and its colour
    0.0: ("0", "selection", colour("best_subset")),
    0.5: ("1/2", "not convex", MUTED),
    1.0: ("1", "Lasso", colour("lasso")),
    2.0: ("2", "ridge", colour("ridge")),
    np.inf: (r"\infty", "largest entry", MUTED),
}
REACH = 1.35
_ANGLES = np.linspace(0, 2 * np.pi, 361)
CIRCLE = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)]).round(15)


def draw() -> Drawing:
    figure = Figure((10, 2.75))
    panels = figure.subplots(1, len(BALLS), sharey=True)
    edges = [_edge(order) for order in BALLS]
    for axes, edge, (order, meaning, ink) in zip(panels, edges, BALLS.values(), strict=True):
        axes_through_origin(axes)
        axes.fill(edge.beta1, edge.beta2, facecolor=to_rgba(ink, 0.16), edgecolor=ink, linewidth=2)
        axes.set_title(rf"$\Vert\beta\Vert_{{{order}}} \leq 1$" f"\n{meaning}", loc="center")
        axes.set(xlim=(-REACH, REACH), ylim=(-REACH, REACH), xlabel=r"$\beta_1$")
        axes.set(xticks=[-1, 0, 1], yticks=[-1, 0, 1])
    panels[0].set_ylabel(r"$\beta_2$")
    return Drawing(figure, stacked(edge=pd.concat(edges)))


def unit_ball(order: float) -> Matrix:
    """Points round its edge."""
    return np.array([direction / norm(direction, order) for direction in CIRCLE])


def _edge(order: float) -> pd.DataFrame:
    if order == 0:  # at most one entry is not zero: both axes, without end
        tips = REACH * np.array([[1, 0], [0, 1], [-1, 0], [0, -1]])
        points = np.stack([tips, 0 * tips], axis=1).reshape(-1, 2)
    else:
        points = unit_ball(order)
    return pd.DataFrame({"order": order, "beta1": points[:, 0], "beta2": points[:, 1]})
