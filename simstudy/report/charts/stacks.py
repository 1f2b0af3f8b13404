"""Risk, split into variance and squared bias."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from simstudy.core.arrays import Vector
from simstudy.report.charts import marks
from simstudy.report.charts.loops import loop_panels
from simstudy.report.charts.scales import LETTERS_PER_INCH
from simstudy.report.charts.series import Curve, Series
from simstudy.report.grid import Axis, loop_order
from simstudy.report.style import MUTED

MOST_PANELS = 15
LIGHT = 0.35  # the opacity that stands for variance
NAME = "wmse = squared bias + variance"


def draw_stacks(risk: Series, bias2: Series, axes: Sequence[Axis]) -> Figure:
    biases = {curve.label: curve.value for curve in bias2.curves}
    stacks = [(curve, *_parts(curve, biases.get(curve.label, np.nan))) for curve in risk.curves]
    few = len(risk.curves[0].value) <= MOST_PANELS
    figure = _bars(stacks, axes) if few else _areas(stacks, axes)
    keys = [
        Patch(facecolor=MUTED, linewidth=0, label="squared bias"),
        Patch(facecolor=MUTED, linewidth=0, alpha=LIGHT, label="variance"),
    ]
    marks.add_legend(figure, keys)
    return figure


def _parts(risk: Curve, bias2: Vector | float) -> tuple[Vector, Vector]:
    """The squared bias and the total. An infinite risk has no parts."""
    total = np.where(risk.has_no_mean, np.nan, risk.value)
    return np.clip(bias2, 0, total), total


def _bars(stacks: Sequence[tuple[Curve, Vector, Vector]], axes: Sequence[Axis]) -> Figure:
    order = loop_order(axes) if axes else np.array([0])
    columns = marks.panel_columns(len(order), len(axes[0].levels) if axes else 1)
    rows = math.ceil(len(order) / columns)
    labels = [marks.folded(curve.label, 24) for curve, _, _ in stacks]
    bar_height = 0.08 + 0.16 * max(label.count("\n") + 1 for label in labels)
    height = 0.5 + 0.17 * len(axes) + bar_height * len(labels)
    width = 5.8 + 1.3 * columns
    letters = int((width - 2) / columns * LETTERS_PER_INCH)
    figure = Figure(figsize=(width, 0.4 + height * rows))
    panels = figure.subplots(rows, columns, squeeze=False, sharey=True).ravel()
    colours, y = [curve.colour for curve, _, _ in stacks], np.arange(len(stacks))
    for panel, at in zip(panels, order, strict=False):
        totals = np.array([total[at] for _, _, total in stacks])
        panel.barh(y, np.nan_to_num(totals), color=colours, alpha=LIGHT, linewidth=0)
        panel.barh(y, np.nan_to_num([bias[at] for _, bias, _ in stacks]), color=colours, lw=0)
        for row in np.flatnonzero(np.isnan(totals)).tolist():
            why = "infinite" if stacks[row][0].has_no_mean[at] else "no result"
            panel.text(0, row, f" {why}", color=MUTED, fontsize=8.5, va="center")
        title = "\n".join(marks.folded(axis.title(axis.codes[at]), letters) for axis in axes)
        panel.set_title(title, fontsize=9.5, pad=4, y=1)
        panel.set_xlim(left=0)
        panel.locator_params(axis="x", nbins=4)
        panel.grid(visible=False, axis="y")
    panels[0].set_yticks(y, labels)
    panels[0].set_ylim(len(labels) - 0.4, -0.6)
    for unused in panels[len(order) :]:
        unused.remove()
    (figure.supxlabel if axes else panels[0].set_xlabel)(NAME)
    return figure


def _areas(stacks: Sequence[tuple[Curve, Vector, Vector]], axes: Sequence[Axis]) -> Figure:
    figure, panels = loop_panels(axes, count=len(stacks), height=1.25)
    order = loop_order(axes)
    edges = np.arange(len(order) + 1) - 0.5
    for panel, (curve, bias, total) in zip(panels, stacks, strict=True):
        for heights, opacity in (total[order], LIGHT), (bias[order], 1):
            steps = np.nan_to_num([*heights, 0])
            panel.fill_between(edges, steps, step="post", color=curve.colour, alpha=opacity, lw=0)
        panel.set_ylim(bottom=0)
        panel.set_title(marks.folded(curve.label, 100), fontsize=9.5, pad=3, y=1)
    figure.supylabel(NAME if len(stacks) > 1 else "wmse")
    return figure
