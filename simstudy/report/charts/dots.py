"""A metric in a single scenario: a dot and an interval for each estimator."""

import numpy as np
from matplotlib.figure import Figure

from simstudy.report.charts import marks
from simstudy.report.charts.scales import scale_values
from simstudy.report.charts.series import Series


def draw_dots(series: Series) -> Figure:
    labels = [marks.folded(curve.label, 30) for curve in series.curves]
    row_height = 0.2 + 0.16 * max(label.count("\n") + 1 for label in labels)
    figure = Figure(figsize=(7, 1 + row_height * len(labels)))
    panel = figure.subplots()
    scale_values(panel, series, along="x")
    exact = {**marks.EXACT_POINT, "marker": "|"}
    for row, curve in enumerate(series.curves):
        y = np.array([row])
        panel.hlines(y, curve.value - curve.margin, curve.value + curve.margin, color=curve.colour)
        marks.mark_points(panel, curve.value, y, curve)
        panel.plot(curve.exact, y, **exact)
    marks.rule_reference(panel, series, along="x")
    panel.set_yticks(range(len(labels)), labels)
    panel.set_ylim(len(labels) - 0.5, -0.5)
    panel.set_xlabel(marks.folded(series.name, 50))
    marks.add_legend(figure, marks.guide_keys(series, exact))
    return figure
