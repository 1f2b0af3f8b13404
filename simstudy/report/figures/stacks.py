"""A mean squared error, split into squared bias and variance."""

import numpy as np
from matplotlib.patches import Patch

from simstudy.core.errors import OptionError
from simstudy.report.contents import risk_parts
from simstudy.report.declarations import FigureSpec
from simstudy.report.figures import staircases
from simstudy.report.figures.canvas import Canvas, LegendEntry, PaperFigure
from simstudy.report.figures.chart import Chart
from simstudy.report.figures.lettering import small
from simstudy.report.figures.scales import place_levels, set_scale, value_options
from simstudy.report.labels import Label
from simstudy.report.style import MUTED
from simstudy.report.view import Extract, StudyView

LIGHT = 0.35  # the opacity that stands for variance
MOST_BARS = 200  # in a panel; more are drawn as one outline


def with_parts(view: StudyView, spec: FigureSpec) -> Extract:
    """Return the rows of a mean squared error, with its two parts as further columns."""
    [metric] = view.extract(spec).metrics
    parts = risk_parts(view, metric) if metric in view.metrics else []
    if not parts or (spec.metric and metric not in (parts[0], view.main_metric)):
        raise OptionError("metric", "must be wmse, or the mse of one estimand, such as mse[1].")
    extract, place = view.extract(spec, parts[:1]), ["scenario", "estimator"]
    variances = view.extract(spec, parts[1:]).rows.set_index(place)["value"].rename("variance")
    rows = extract.rows.join(variances, on=place)
    return extract.with_rows(rows.assign(squared_bias=rows["value"] - rows["variance"]))


def draw_stacks(chart: Chart) -> PaperFigure:
    along, _, limits = value_options(chart)
    canvas = Canvas(chart, "x" if chart.is_horizontal else "y")
    for panel, rows in canvas.scales(along):
        totals = np.append(rows.loc[~rows["has_no_mean"], "value"], 0)
        set_scale(panel, along, totals, totals, False, limits or (0, None))
    in_loops = len(staircases.loops(chart)) > 1 or len(chart.x.levels) > MOST_BARS
    if not in_loops:
        place_levels(canvas, as_numbers=False)
    for panel, in_panel in canvas:
        for code, rows in in_panel[~in_panel["has_no_mean"]].groupby("look"):
            bias = rows["squared_bias"].clip(0, rows["value"])  # its estimate can be just below 0
            for heights, opacity in (rows["value"], LIGHT), (bias, 1):
                look = {"color": chart.looks[code].colour, "alpha": opacity, "lw": 0}
                if in_loops:
                    steps = np.zeros(len(chart.x.levels) + 1)
                    steps[rows["x"]] = heights.fillna(0)
                    panel.fill_between(np.arange(len(steps)) - 0.5, steps, step="post", **look)
                else:
                    (panel.barh if chart.is_horizontal else panel.bar)(rows["x"], heights, **look)
        for place in in_panel.loc[in_panel["has_no_mean"], "x"]:
            x, y = (0, place) if chart.is_horizontal else (place, 0)
            anchor = ("left", "center") if chart.is_horizontal else ("center", "bottom")
            panel.text(x, y, "∞", c=MUTED, size=small() + 2, ha=anchor[0], va=anchor[1])
    keys: list[LegendEntry] = [
        (Patch(facecolor=MUTED, lw=0), "Squared bias"),
        (Patch(facecolor=MUTED, lw=0, alpha=LIGHT), "Variance"),
    ]
    if in_loops:
        canvas.panel_height = 0.9 if canvas.shape[0] > 1 else None
        return staircases.finish(canvas, chart.metric_label, keys)
    if chart.is_horizontal:
        canvas.panel_height = 0.18 * len(chart.x.levels)
        return canvas.finish(chart.metric_label, Label(), keys)
    return canvas.finish(chart.x.label, chart.metric_label, keys)
