"""A metric along one swept key, with a panel for each setting of the others."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from simstudy.core.arrays import Indices, Vector
from simstudy.report.charts import marks
from simstudy.report.charts.scales import LETTERS_PER_INCH, scale_levels, scale_values
from simstudy.report.charts.series import Curve, Series
from simstudy.report.grid import Axis, loop_order

MOST_MARKERS = 25  # along one line


def facets(axes: Sequence[Axis]) -> dict[tuple[int, ...], Indices]:
    """For each setting of the other axes, the scenario at each level of the first, or -1."""
    found: dict[tuple[int, ...], Indices] = defaultdict(lambda: np.full(len(axes[0].levels), -1))
    for scenario in loop_order(axes):
        found[tuple(axis.codes[scenario] for axis in axes[1:])][axes[0].codes[scenario]] = scenario
    return dict(found)


def draw_lines(series: Series, axes: Sequence[Axis]) -> Figure:
    along, others, groups = axes[0], axes[1:], facets(axes)
    columns = marks.panel_columns(len(groups), len(others[0].levels) if others else 1)
    rows = math.ceil(len(groups) / columns)
    width, height = {1: (6.2, 3.7), 2: (3.6, 3.0), 3: (2.8, 2.5)}.get(columns, (2.3, 1.9))
    letters = int(width * LETTERS_PER_INCH)
    titles = [
        "\n".join(marks.folded(a.title(code), letters) for a, code in zip(others, key, strict=True))
        for key in groups
    ]
    height += 0.17 * max(title.count("\n") for title in titles)
    figure = Figure(figsize=(0.8 + width * columns, 0.7 + height * rows))
    panels = figure.subplots(rows, columns, squeeze=False).ravel()
    for number, (title, scenarios) in enumerate(zip(titles, groups.values(), strict=True)):
        panel = panels[number]
        scale_values(panel, series)
        places = scale_levels(panel, along, width)
        panel.update_datalim([(places[0], 1), (places[-1], 1)], updatey=False)
        for order, curve in enumerate(series.curves):
            if along.numbers is None:
                offset = min(0.12 * len(series.curves), 0.7) * (
                    (order + 0.5) / len(series.curves) - 0.5
                )
                _points(panel, places + offset, curve.at(scenarios))
            else:
                _line(panel, places, curve.at(scenarios))
        marks.rule_reference(panel, series)
        panel.set_title(title, fontsize=9.5, pad=5, y=1)
        panel.tick_params(labelleft=number % columns == 0)
        panel.tick_params(labelbottom=number + columns >= len(groups))
    figure.set_figheight(figure.get_figheight() + _depth(panels[len(groups) - 1]))
    for unused in panels[len(groups) :]:
        unused.remove()
    (panels[0].set_xlabel if len(groups) == 1 else figure.supxlabel)(marks.folded(along.name, 60))
    name = marks.folded(series.name, int(rows * height * LETTERS_PER_INCH))
    (panels[0].set_ylabel if rows == 1 else figure.supylabel)(name)
    joined = along.numbers is not None
    exact = marks.EXACT_LINE if joined else {**marks.EXACT_POINT, "marker": "_"}
    keys = marks.estimator_keys(series, linestyle="-" if joined else "")
    marks.add_legend(figure, [*keys, *marks.guide_keys(series, exact)])
    return figure


def _depth(panel: Axes) -> float:
    """About how many inches the slanted names of categories hang down."""
    slanted = [label.get_text() for label in panel.get_xticklabels() if label.get_rotation()]
    return 0.06 * max((len(line) for text in slanted for line in text.split("\n")), default=0)


def _line(panel: Axes, x: Vector, curve: Curve) -> None:
    low, high = curve.value - curve.margin, curve.value + curve.margin
    # On a log scale, a band that reaches down towards zero would flood the panel: a bar does not.
    vast = (panel.get_yscale() != "linear") & (low < curve.value / 2)
    banded = np.where(vast, np.nan, high)
    panel.fill_between(x, low, banded, color=curve.colour, alpha=0.2, linewidth=0)
    panel.plot(x, curve.value, color=curve.colour)
    marks.mark_points(panel, x, curve.value, curve, all_of_them=len(x) <= MOST_MARKERS)
    if (alone := vast | marks.isolated(banded)).any():
        panel.vlines(x[alone], low[alone], high[alone], color=curve.colour, linewidth=1.2)
    if np.isfinite(curve.exact).any():
        panel.plot(x, curve.exact, **marks.EXACT_LINE)
    if (alone := marks.isolated(curve.exact)).any():
        panel.plot(x[alone], curve.exact[alone], marker="_", **marks.EXACT_POINT)


def _points(panel: Axes, x: Vector, curve: Curve) -> None:
    low, high = curve.value - curve.margin, curve.value + curve.margin
    panel.vlines(x, low, high, color=curve.colour, linewidth=1.2)
    marks.mark_points(panel, x, curve.value, curve)
    panel.plot(x, curve.exact, marker="_", **marks.EXACT_POINT)
