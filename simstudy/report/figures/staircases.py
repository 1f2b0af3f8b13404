"""The key under a nested-loop plot: a staircase for each loop, which gives its level."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
from matplotlib.lines import Line2D
from matplotlib.transforms import blended_transform_factory

from simstudy.core.arrays import Indices
from simstudy.report.figures.canvas import Canvas, LegendEntry, PaperFigure, inches_from
from simstudy.report.figures.chart import Chart
from simstudy.report.figures.lettering import depth, folded, small
from simstudy.report.labels import Label, joined
from simstudy.report.style import MUTED
from simstudy.report.view import Variable

RISE, GAP = 0.13, 0.05  # inches
MOST_LEVELS_NAMED = 10


def loops(chart: Chart) -> list[tuple[Variable, Indices]]:
    """Return each loop, the innermost last, with its level at each place along x."""
    axis_of = chart.extract.view.grid.axis_of
    firsts = np.unique(chart.x.codes, return_index=True)[1]
    groups = groupby(chart.x.names, lambda name: axis_of.get(name, name))
    variables = [chart.extract.variable(list(names), rising=True) for _, names in groups]
    return [(variable, variable.codes[firsts]) for variable in variables]


def restarts(chart: Chart) -> Indices:
    """Return the places at which an outer loop moves on."""
    moves = [np.diff(levels) != 0 for _, levels in loops(chart)[:-1]]
    return np.flatnonzero(np.any(moves, axis=0)) + 1


def finish(canvas: Canvas, side: Label, keys: Sequence[LegendEntry]) -> PaperFigure:
    """Draw the staircases under the lowest panels, and lay the figure out."""
    chart, figure = canvas.chart, canvas.figure
    edges = np.arange(len(chart.x.levels) + 1) - 0.5
    room = (canvas.width - 0.75 - 0.4 * bool(chart.row.names)) / chart.columns - 0.15
    for panel in canvas.panels:
        panel.set(xlim=(edges[0], edges[-1]), xticks=[])
    for panel in canvas.lowest:
        in_inches = inches_from(figure, (0, 0), panel.transAxes)
        under, used = blended_transform_factory(panel.transData, in_inches), GAP
        for variable, levels in loops(chart)[::-1]:
            text = folded(_listing(variable), room)
            panel.text(0, -used, text, transform=in_inches, va="top", fontsize=small())
            used += depth(text) + RISE + 0.02
            steps = RISE * levels / max(len(variable.levels) - 1, 1) - used
            line = Line2D(edges, [*steps, steps[-1]], c=MUTED, lw=0.7, drawstyle="steps-post")
            line.set(transform=under, clip_on=False)
            panel.add_artist(line)
            used += GAP
        canvas.below = used - 0.2
    return canvas.finish(Label(), side, keys)


def _listing(variable: Variable) -> Label:
    count = len(variable.levels)
    codes = range(count) if count <= MOST_LEVELS_NAMED else [0, 1, 2, None, count - 1]
    levels = ("…" if code is None else joined(variable.values(code)) for code in codes)
    return variable.label + ": " + joined(levels, "; " if variable.names[1:] else ", ")
