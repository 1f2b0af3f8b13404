"""The nested-loop plot: every scenario of a large grid, side by side."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from simstudy.report.charts import marks
from simstudy.report.charts.scales import scale_values
from simstudy.report.charts.series import Series
from simstudy.report.grid import Axis, loop_order
from simstudy.report.style import MUTED

WIDTH, KEY_HEIGHT = 10, 0.55  # inches; the height is for each axis
MOST_LEVELS_NAMED = 10
MOST_LOOPS_JOINED = 60  # beyond so many, the lines would merge into a smear


def draw_loops(series: Series, axes: Sequence[Axis]) -> Figure:
    figure, (panel,) = loop_panels(axes, count=1, height=4)
    order = loop_order(axes)
    # A gap wherever the innermost loop starts again: joining those would only add clutter.
    restarts = np.flatnonzero(np.diff(axes[0].codes[order]) <= 0) + 1
    x = np.insert(np.arange(len(order)), restarts, restarts)
    scale_values(panel, series)
    for whole in series.curves:
        curve = whole.at(np.insert(order, restarts, -1))
        if len(restarts) < MOST_LOOPS_JOINED:
            panel.plot(x, curve.value, color=curve.colour, linewidth=1.1)
        marks.mark_points(panel, x, curve.value, curve, size=3.5 if len(order) < 300 else 2)
    marks.rule_reference(panel, series)
    panel.set_ylabel(marks.folded(series.name, 40))
    keys = marks.estimator_keys(series)
    marks.add_legend(figure, [*keys, *marks.guide_keys(series, exact=None)])
    return figure


def loop_panels(axes: Sequence[Axis], count: int, height: float) -> tuple[Figure, list[Axes]]:
    """Empty panels, above a staircase for each axis that shows its level in each scenario."""
    heights = [height] * count + [KEY_HEIGHT * len(axes)]
    figure = Figure(figsize=(WIDTH, sum(heights) + 0.3))
    *panels, key = figure.subplots(count + 1, height_ratios=heights, sharex=True)
    order = loop_order(axes)
    edges = np.arange(len(order) + 1) - 0.5
    for row, axis in enumerate(axes):
        steps = row + 0.4 * axis.codes[order] / (len(axis.levels) - 1)
        key.plot(edges, [*steps, steps[-1]], drawstyle="steps-post", color=MUTED, linewidth=0.8)
        key.text(-0.5, row + 0.44, _levels(axis), fontsize=9, va="bottom", in_layout=False)
    key.set(xlim=(edges[0], edges[-1]), ylim=(-0.05, len(axes)), xticks=[])
    key.set_axis_off()
    return figure, panels


def _levels(axis: Axis) -> str:
    lines = marks.folded(f"{axis.name}: {axis.listing(MOST_LEVELS_NAMED)}", 120).split("\n")
    return lines[0] + (" …" if lines[1:] else "")
