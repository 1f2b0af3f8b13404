"""The marks, legends and labels that all the plots share."""

import math
import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.path import Path

from simstudy.core.arrays import Vector
from simstudy.report.charts.series import Curve, Series
from simstudy.report.grid import one_line
from simstudy.report.style import INK, MUTED, plain

Look = dict[str, Any]
_ARROW = Path([(0, 0.3), (0, 1), (-0.15, 0.75), (0, 1), (0.15, 0.75)])  # it starts above its point
EXACT_LINE: Look = {"c": INK, "gapcolor": "w", "lw": 0.8, "ls": (0, (3, 3)), "zorder": 2.5}
EXACT_POINT: Look = {"c": INK, "ls": "", "ms": 13, "zorder": 4}
FAILURES: Look = {"c": INK, "ls": "", "marker": "x", "mew": 0.8}
NO_MEAN: Look = {"c": INK, "ls": "", "marker": _ARROW, "mfc": "none", "mew": 0.9}
MOST_LINES = 3


def folded(text: str, width: int) -> str:
    """Users' text on a few short lines. If it is too long, its middle goes."""
    lines = [part for line in text.split("\n") for part in textwrap.wrap(one_line(line), width)]
    if len(lines) > MOST_LINES + text.count("\n"):
        lines = [*lines[: MOST_LINES - 1], f"…{one_line(text)[1 - width :]}"]
    return plain("\n".join(lines))


def panel_columns(panels: int, inner_levels: int) -> int:
    """Where it can, a column keeps to one level of the innermost key."""
    if panels > inner_levels and inner_levels <= 5 and panels <= 5 * inner_levels:
        return inner_levels
    return panels if panels <= 3 else min(math.ceil(math.sqrt(panels)), 5)


def mark_points(
    panel: Axes, x: Vector, y: Vector, curve: Curve, all_of_them: bool = True, size: float = 5
) -> None:
    """Filled markers, with the special marks that `guide_keys` explains."""
    look: Look = {"marker": curve.marker, "c": curve.colour, "ms": size, "ls": ""}
    kinds = [
        (~curve.has_no_error & (all_of_them | isolated(curve.value)), look),
        (curve.has_no_error, {**look, "markerfacecolor": "white"}),
        (curve.has_failures, {**FAILURES, "ms": 1.8 * size}),
        (curve.has_no_mean, {**NO_MEAN, "ms": 5 * size, "clip_on": False, "in_layout": False}),
    ]
    for chosen, style in kinds:
        if chosen.any():
            panel.plot(x[chosen], y[chosen], zorder=3, **style)


def isolated(numbers: Vector) -> Vector:
    """Which have no neighbour, so that a line would not show them."""
    known = np.pad(np.isfinite(numbers), 1)
    return np.asarray(known[1:-1] & ~known[:-2] & ~known[2:])


def rule_reference(panel: Axes, series: Series, along: str = "y") -> None:
    if series.reference is not None:
        rule = panel.axhline if along == "y" else panel.axvline
        rule(series.reference, color=MUTED, linewidth=0.8, zorder=1)


def estimator_keys(series: Series, **look: Any) -> list[Artist]:
    return [
        Line2D([], [], color=c.colour, label=folded(c.label, 30), marker=c.marker, **look)
        for c in series.curves
    ]


def guide_keys(series: Series, exact: Look | None) -> list[Artist]:
    """Legend entries for the special marks that this series needs."""
    keys: list[Artist] = []
    if exact and any(np.isfinite(curve.exact).any() for curve in series.curves):
        keys.append(Line2D([], [], label="exact", **exact))
    if any(curve.has_no_error.any() for curve in series.curves):
        keys.append(Line2D([], [], ls="", marker="o", c=INK, mfc="w", label="no standard error"))
    if any(curve.has_no_mean.any() for curve in series.curves):
        keys.append(Line2D([], [], ls="", marker="$↑$", c=INK, ms=9, mew=0, label="truly infinite"))
    if any(curve.has_failures.any() for curve in series.curves):
        keys.append(Line2D([], [], label="some draws failed", ms=9, **FAILURES))
    return keys


def add_legend(figure: Figure, keys: Sequence[Artist]) -> None:
    """Above the panels, in as many columns as fit. The figure grows to make room."""
    if not keys:
        return
    labels = [str(key.get_label()).split("\n") for key in keys]
    widths = sorted((0.65 + 0.085 * max(map(len, lines)) for lines in labels), reverse=True)
    fitting = max(1, int((np.cumsum(widths) <= figure.get_figwidth()).sum()))
    rows = math.ceil(len(keys) / fitting)
    columns = math.ceil(len(keys) / rows)
    figure.set_figheight(figure.get_figheight() + rows * (0.07 + 0.17 * max(map(len, labels))))
    figure.legend(handles=keys, loc="outside upper center", ncols=columns, columnspacing=1.4)
