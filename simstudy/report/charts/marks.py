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

from simstudy.core.arrays import Vector
from simstudy.report.charts.series import Curve, Series
from simstudy.report.grid import one_line
from simstudy.report.style import INK, MUTED, plain

EXACT_LINE: dict[str, Any] = {
    "c": INK,
    "gapcolor": "w",
    "lw": 0.8,
    "ls": (0, (3, 3)),
    "zorder": 2.5,
}
EXACT_POINT: dict[str, Any] = {"color": INK, "linestyle": "", "markersize": 13, "zorder": 4}
FAILURES: dict[str, Any] = {"color": INK, "linestyle": "", "marker": "x", "ms": 9, "mew": 0.8}
MOST_LINES = 3


def folded(text: str, width: int) -> str:
    """Users' text on a few short lines. If it is too long, its middle goes."""
    lines = [part for line in text.split("\n") for part in textwrap.wrap(one_line(line), width)]
    if len(lines) > MOST_LINES + text.count("\n"):
        lines = [*lines[: MOST_LINES - 1], f"…{one_line(text)[1 - width :]}"]
    return plain("\n".join(lines))


def mark_points(
    panel: Axes, x: Vector, y: Vector, curve: Curve, all_of_them: bool = True, size: float = 5
) -> None:
    """Filled markers; hollow where there is no standard error, crossed where draws failed."""
    look: dict[str, Any] = {"marker": curve.marker, "c": curve.colour, "ms": size, "ls": ""}
    kinds = [
        (~curve.has_no_error & (all_of_them | isolated(curve.value)), look),
        (curve.has_no_error, {**look, "markerfacecolor": "white"}),
        (curve.has_failures, {**FAILURES, "ms": 1.8 * size}),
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


def guide_keys(series: Series, exact: dict[str, Any] | None) -> list[Artist]:
    """Legend entries for the special marks that this series needs."""
    keys: list[Artist] = []
    if exact and any(np.isfinite(curve.exact).any() for curve in series.curves):
        keys.append(Line2D([], [], label="exact", **exact))
    if any(curve.has_no_error.any() for curve in series.curves):
        keys.append(Line2D([], [], ls="", marker="o", c=INK, mfc="w", label="no standard error"))
    if any(curve.has_failures.any() for curve in series.curves):
        keys.append(Line2D([], [], label="some draws failed", **FAILURES))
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
