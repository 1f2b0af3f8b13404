"""From a figure's declaration to the figure."""

from collections.abc import Callable

import pandas as pd

from simstudy.core.errors import OptionError
from simstudy.report.declarations import OF_REPLICATIONS, FigureSpec, Kind
from simstudy.report.figures import comparisons, distributions, heatmap, lines, marks, stacks
from simstudy.report.figures.canvas import PaperFigure
from simstudy.report.figures.chart import Chart, arrange
from simstudy.report.figures.replications import with_replications
from simstudy.report.labels import Label, joined
from simstudy.report.style import paper_style
from simstudy.report.view import NUMBERS, PUBLISHED, Extract, StudyView

INTERVALS = "Bands and bars are 95% Monte Carlo intervals."
LOOPS = (
    "Each position is one scenario. The staircases below give its settings, rising through the"
    " levels in the order listed."
)
# How each kind is drawn, and how it is read.
KINDS: dict[Kind, tuple[Callable[[Chart], PaperFigure], str]] = {
    "line": (lines.draw_lines, INTERVALS),
    "point": (lines.draw_lines, INTERVALS),
    "nested_loop": (lines.draw_loops, LOOPS),
    "heatmap": (heatmap.draw_heatmap, "A blank cell has no result."),
    "bias_variance": (stacks.draw_stacks, "Squared bias and variance add up to the whole bar."),
    "histogram": (distributions.draw_histograms, "The distribution over the replications."),
    "qq": (distributions.draw_quantiles, "Normal replications would lie along the line."),
    "box": (distributions.draw_boxes, "Whiskers reach 1.5 interquartile ranges at most."),
    "scatter": (comparisons.draw_scatter, "Each point is one replication."),
    "zip": (comparisons.draw_zips, "Each line is one replication's confidence interval."),
}


def draw(view: StudyView, spec: FigureSpec) -> PaperFigure:
    extract = _extract(view, spec)
    with paper_style(spec.width):
        if extract.rows.empty:
            return _blank(spec)
        chart = arrange(extract, spec)
        drawer, reading = KINDS[chart.kind]
        figure = drawer(chart)
    is_summary = chart.kind not in OF_REPLICATIONS
    figure.numbers = extract.with_settings(_numbers(extract.rows) if is_summary else figure.numbers)
    figure.heading = str(joined(map(view.labels.metric, extract.metrics)))
    figure.caption = reading if spec.caption is None else str(Label.of(spec.caption))
    return figure


def _extract(view: StudyView, spec: FigureSpec) -> Extract:
    if spec.kind in OF_REPLICATIONS:
        extract = with_replications(view, spec)
    else:
        extract = (
            stacks.with_parts(view, spec) if spec.kind == "bias_variance" else view.extract(spec)
        )
        extract = extract.with_rows(marks.with_marks(view, extract.rows))
    if extract.rows.empty and (spec.estimators or spec.where or spec.kind in OF_REPLICATIONS):
        lacking = "intervals" if spec.kind == "zip" else "value"
        raise OptionError("metric", f"has no {lacking} for the chosen estimators and scenarios.")
    return comparisons.against_first(extract) if spec.kind == "scatter" else extract


def _numbers(rows: pd.DataFrame) -> pd.DataFrame:
    further = [c for c in ("squared_bias", "variance", *PUBLISHED) if c in rows and rows[c].count()]
    return rows[["scenario", "estimator", "metric", *NUMBERS, "low", "high", *further]]


def _blank(spec: FigureSpec) -> PaperFigure:
    figure = PaperFigure((spec.width, spec.height or 1))
    figure.text(0.5, 0.5, "No estimator has a result.", ha="center", va="center")
    figure.numbers = pd.DataFrame(columns=["estimator", "metric", *NUMBERS])
    return figure
