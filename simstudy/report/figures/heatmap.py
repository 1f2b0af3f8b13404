"""A metric over two keys, as colour."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import seaborn
from matplotlib.cm import ScalarMappable
from matplotlib.colors import CenteredNorm, LogNorm, Normalize
from matplotlib.lines import Line2D
from matplotlib.text import Text

from simstudy.report.figures import marks
from simstudy.report.figures.canvas import Canvas, LegendEntry, PaperFigure
from simstudy.report.figures.chart import Chart
from simstudy.report.figures.lettering import inches, line_height, small
from simstudy.report.figures.scales import set_ticks, spans_decades
from simstudy.report.labels import joined
from simstudy.report.rounding import significant
from simstudy.report.style import INK

MOST_ANNOTATED = 400  # cells in a panel
_CORNER: dict[str, Any] = {"ls": "", "ms": 3.5, "mfc": "white", "mec": INK, "mew": 0.5}
FLAGS: dict[str, tuple[str, float, dict[str, Any]]] = {  # where in its cell each is drawn
    "has_no_error": ("No standard error", 0.88, _CORNER | {"marker": "o"}),
    "has_no_mean": ("Truly infinite", 0.88, _CORNER | {"marker": "^", "ms": 4.5}),
    "has_failures": ("Some draws failed", 0.12, _CORNER | {"marker": "X", "ms": 4.5}),
}


def draw_heatmap(chart: Chart) -> PaperFigure:
    canvas, colours = Canvas(chart, "neither"), _colours(chart)
    shape = len(chart.y.levels), len(chart.x.levels)
    cells: list[Text] = []
    for panel, rows in canvas:
        values = np.full(shape, np.nan)
        values[rows["y"], rows["x"]] = rows["value"]
        if len(rows):
            look = {"cmap": colours.cmap, "norm": colours.norm, "annot_kws": {"size": small()}}
            look |= {"cbar": False, "xticklabels": False, "yticklabels": False}
            seaborn.heatmap(
                values, annot=values.size <= MOST_ANNOTATED, fmt=".12g", ax=panel, **look
            )
        cells += panel.texts
        for flag, (_, across, style) in FLAGS.items():
            panel.plot(rows["x"][rows[flag]] + across, rows["y"][rows[flag]] + 0.8, **style)
    for panel in canvas.panels:
        panel.set(xlim=(0, shape[1]), ylim=(0, shape[0]))
    for axis, variable in ("x", chart.x), ("y", chart.y):
        codes = range(len(variable.levels))
        canvas.name_levels(
            axis, [c + 0.5 for c in codes], [joined(variable.values(c)) for c in codes]
        )
    for cell in cells:
        cell.set_in_layout(False)
    canvas.panel_height = min(0.27 * shape[0], 3.2)
    bar = canvas.figure.colorbar(colours, ax=canvas.panels, pad=0.02, aspect=20 * canvas.shape[0])
    kind = "log" if isinstance(colours.norm, LogNorm) else "linear"
    low, high = colours.get_clim()
    if marks.is_share(chart.extract.view, chart.rows).all():
        bar.ax.set_ylim(low := max(low, 0), high := min(high, 1))
    set_ticks(bar.ax.yaxis, kind, low, high)
    bar.ax.spines["outline"].set_visible(False)
    keys: list[LegendEntry] = [
        (Line2D([], [], **style), text)
        for flag, (text, _, style) in FLAGS.items()
        if chart.rows[flag].any()
    ]
    figure = canvas.finish(chart.x.label, chart.y.label, keys, above=chart.metric_label)
    wide, high = canvas.size_of(canvas.panels[0])
    _fit_numbers(cells, wide / shape[1], high / shape[0])
    return figure


def _fit_numbers(cells: Sequence[Text], wide: float, high: float) -> None:
    """Round the cells' numbers to three digits or to two, as there is room, or else drop them."""
    values = [float(cell.get_text()) for cell in cells]
    for digits in (3, 2) if line_height() <= high else ():
        texts = [significant(value, digits, keep_zeros=True).replace("-", "−") for value in values]
        if max(map(inches, texts), default=0) <= 0.9 * wide:
            for cell, text in zip(cells, texts, strict=True):
                cell.set_text(text)
            return
    for cell in cells:
        cell.remove()


def _colours(chart: Chart) -> ScalarMappable:
    """Return a scale that diverges from the nominal level if there is one, and else rises."""
    values = chart.rows["value"].to_numpy(float)
    given = zip((values.min(), values.max()), chart.spec.ylim or (None, None), strict=True)
    low, high = (found if limit is None else limit for found, limit in given)
    for level in marks.nominal_levels(chart, chart.rows):
        diverging = seaborn.color_palette("vlag", as_cmap=True)
        if level >= 1 and low > 0:  # a ratio, of which a half is as far off as a double
            factor = max(level / low, high / level, 1.001)
            return ScalarMappable(LogNorm(level / factor, level * factor), diverging)
        return ScalarMappable(CenteredNorm(level, max(level - low, high - level, 1e-3)), diverging)
    norm = LogNorm(low, high) if low > 0 and spans_decades(values) else Normalize(low, high)
    return ScalarMappable(norm, seaborn.color_palette("rocket_r", as_cmap=True))
