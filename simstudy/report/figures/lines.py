"""A metric along one key, as lines or as points, and along all keys, as nested loops."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from simstudy.core.arrays import Vector
from simstudy.report.figures import marks, staircases
from simstudy.report.figures.canvas import Canvas, PaperFigure
from simstudy.report.figures.chart import Chart, Look
from simstudy.report.figures.scales import place_levels
from simstudy.report.labels import Label

MOST_MARKERS = 25  # along one line; more are drawn small
MOST_LOOPS_JOINED = 60  # beyond so many, the lines would merge into a smear


def draw_lines(chart: Chart) -> PaperFigure:
    canvas = Canvas(chart, "x" if chart.is_horizontal else "y")
    marks.scale_values(canvas)
    is_line = chart.kind == "line" and not chart.is_horizontal
    places = place_levels(canvas, as_numbers=is_line)
    dodged = not is_line and np.array_equal(places, np.arange(len(places)))
    count = len(chart.hue.levels)
    size = 4 if len(places) <= MOST_MARKERS else 2
    for panel, in_panel in canvas:
        for (hue, code), rows in in_panel.groupby(["hue", "look"]):
            look, x = chart.looks[code], places[rows["x"]]
            if is_line:
                _line(chart, panel, places, rows, look)
            else:
                x = x + dodged * min(0.16 * count, 0.8) * ((hue + 0.5) / count - 0.5)
                if chart.spec.intervals:
                    marks.draw_bars(chart, panel, x, rows["low"], rows["high"], look)
            marks.mark_points(chart, panel, x, rows, look, size)
    keys = [*marks.hue_keys(chart, lines=is_line), *marks.guide_keys(chart)]
    if chart.is_horizontal:
        canvas.panel_height = len(places) * (0.14 + 0.07 * count)
        return canvas.finish(chart.metric_label, Label(), keys)
    return canvas.finish(chart.x.label, chart.metric_label, keys)


def draw_loops(chart: Chart) -> PaperFigure:
    canvas = Canvas(chart)
    marks.scale_values(canvas)
    count, starts = len(chart.x.levels), staircases.restarts(chart)
    # A gap wherever the innermost loop starts again: joining those would only add clutter.
    places = np.insert(np.arange(count, dtype=float), starts, np.nan)
    size = float(np.clip(45 * chart.spec.width / chart.columns / count, 1.2, 3.5))
    for panel, in_panel in canvas:
        for code, rows in in_panel.groupby("look"):
            look, x = chart.looks[code], rows["x"].to_numpy(float)
            if len(starts) < MOST_LOOPS_JOINED:
                heights = np.insert(_at_each_level(rows, "value", count), starts, np.nan)
                panel.plot(places, heights, c=look.colour, ls=look.dashes, lw=0.9)
            if chart.spec.intervals:
                marks.draw_bars(chart, panel, x, rows["low"], rows["high"], look, lw=0.6)
            marks.mark_points(chart, panel, x, rows, look, size)
    keys = [*marks.hue_keys(chart), *marks.guide_keys(chart)]
    return staircases.finish(canvas, chart.metric_label, keys)


def _line(chart: Chart, panel: Axes, places: Vector, rows: pd.DataFrame, look: Look) -> None:
    """Draw a line with its band. Both break where there is no number."""
    value, low, high = (_at_each_level(rows, c, len(places)) for c in ("value", "low", "high"))
    panel.plot(places, value, c=look.colour, ls=look.dashes)
    if chart.spec.intervals:
        # On a log scale, a band that reaches towards zero would flood the panel: a bar does not.
        banded = np.isfinite(low) & ((panel.get_yscale() == "linear") | (low >= value / 2))
        panel.fill_between(places, low, high, banded, color=look.colour, alpha=0.2, lw=0)
        padded = np.pad(banded, 1)
        in_a_band = banded & (padded[:-2] | padded[2:])
        marks.draw_bars(chart, panel, places, np.where(in_a_band, np.nan, low), high, look)


def _at_each_level(rows: pd.DataFrame, column: str, count: int) -> Vector:
    numbers = np.full(count, np.nan)
    numbers[rows["x"]] = rows[column]
    return numbers
