"""Ridge as least squares inside a disc (Hansen, Figure 29.1)."""

import numpy as np

from simstudy.estimators.ridge import Ridge
from simstudy.gallery.constrained import Geometry, X, y
from simstudy.gallery.drawing import Drawing, callout, label
from simstudy.report.style import MUTED, colour

TAU = 1.0


def draw() -> Drawing:
    ridge, ink = Ridge(tau=TAU, standardize=False, intercept=False), colour("ridge")
    path = ridge.path(X, y, [*np.geomspace(1e5, 1e-3, 161), 0])
    geometry = Geometry.of(ridge, order=2, radius=np.sqrt(TAU), path=path)
    drawing, plane, along = geometry.draw()

    first, second = geometry.estimate
    estimate = rf"$\hat\beta_\mathrm{{ridge}} = ({first:.2f},\ {second:.2f})$"
    penalty = rf"$\lambda = {geometry.solution.penalty.item():.2f}$"
    callout(plane, r"$\hat\beta_\mathrm{ridge}$", geometry.estimate, (0, 54), ink, fontsize=12)
    label(plane, f"{estimate},  {penalty}", (4, -0.95), (-2, 0), ink)
    label(plane, rf"$\beta_1^2 + \beta_2^2 \leq \tau = {TAU:g}$", (0.9, -0.4), (9, -3), ink)
    label(plane, "ridge path", (0.08, 0.22), (6, -3), ink)
    label(plane, "contours of the\nsum of squares", (3.0, 1.15), colour=MUTED)
    plane.set_title("Ridge: the lowest contour that touches the disc")
    along.set_title("Both coefficients leave zero at once")
    return drawing
