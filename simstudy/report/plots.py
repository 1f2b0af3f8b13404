"""The plot that suits a study's grid, and the risk plot that ends a run."""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

from matplotlib.figure import Figure

from simstudy.report.charts.dots import draw_dots
from simstudy.report.charts.lines import draw_lines, facets
from simstudy.report.charts.loops import draw_loops
from simstudy.report.charts.series import Series
from simstudy.report.files import RISK_PLOT, SIGNATURE, write_all
from simstudy.report.grid import Axis, find_axes
from simstudy.report.style import house_style
from simstudy.store.results import StoredResults

RISK = "Weighted mean squared error"
QUICK_PANELS = 9  # more would make every run wait
MOST_CATEGORIES = 20
METADATA: dict[str, dict[str, Any]] = {  # with no dates, so that the same plot is the same file
    "png": {"Software": SIGNATURE},
    "pdf": {"Creator": SIGNATURE, "CreationDate": None},
    "svg": {"Creator": None, "Date": None, "Format": None, "Type": None},
}


def save_risk_plot(results: StoredResults) -> Path:
    """Draw wmse along the swept keys, as risk.png in the results' folder."""
    path = results.folder / RISK_PLOT
    with drawing():
        figure = draw(Series.of(results, "wmse", RISK), axes_of(results), QUICK_PANELS)
        write_all({path: encode(figure, "png")})
    return path


def axes_of(results: StoredResults) -> list[Axis]:
    return find_axes([scenario.settings for scenario in results.scenarios], results.swept)


def fits_in_panels(axes: Sequence[Axis], most_panels: int) -> bool:
    crowded = axes[0].numbers is None and len(axes[0].levels) > MOST_CATEGORIES
    return not crowded and len(facets(axes)) <= most_panels


def draw(series: Series, axes: Sequence[Axis], most_panels: int) -> Figure:
    if not series.curves:
        figure = Figure(figsize=(7, 1))
        figure.text(0.5, 0.5, "No estimator has a result.", ha="center", va="center")
        return figure
    if not axes:
        return draw_dots(series)
    return (draw_lines if fits_in_panels(axes, most_panels) else draw_loops)(series, axes)


@contextmanager
def drawing() -> Iterator[None]:
    with house_style(), warnings.catch_warnings():
        # A letter that the font lacks shows as a box, which says as much as a warning for each.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


def encode(figure: Figure, kind: Literal["png", "pdf", "svg"]) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format=kind, dpi=150, metadata=METADATA[kind])
    figure.set_layout_engine("none")  # laid out once, for all formats
    return buffer.getvalue()
