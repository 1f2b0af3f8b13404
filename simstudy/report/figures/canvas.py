"""A figure's grid of panels, and the words around them, laid out at the declared size."""

import io
import math
import warnings
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, Literal

import numpy as np
import pandas as pd
import seaborn.objects
from matplotlib import rcParams
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.transforms import Bbox, ScaledTranslation, Transform

from simstudy.core.errors import OptionError
from simstudy.report.figures import ticks
from simstudy.report.figures.chart import METRIC, Chart
from simstudy.report.figures.lettering import depth, folded, inches, small
from simstudy.report.labels import Label
from simstudy.report.style import paper_style

PAD = 0.04  # inches
SMALLEST_PANEL = 0.3
METADATA: dict[str, dict[str, Any]] = {  # with no dates, so that the same plot is the same file
    "png": {"Software": "simstudy"},
    "pdf": {"Creator": "simstudy", "CreationDate": None},
    "svg": {"Creator": None, "Date": None, "Format": None, "Type": None},
}
LEGEND: dict[str, Any] = {"handlelength": 2.6, "handletextpad": 0.5, "columnspacing": 1.2}
LEGEND |= {"labelspacing": 0.3, "borderpad": 0, "borderaxespad": 0}
Sharing = bool | Literal["row", "col"]
LegendEntry = tuple[Artist, Label | str]  # an entry of the legend


class PaperFigure(Figure):
    """A figure that is saved at exactly its own size, and that a notebook shows without pyplot."""

    numbers: pd.DataFrame  # what is drawn
    heading = caption = ""  # for the report

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with paper_style(self.get_figwidth()):
            super().savefig(*arguments, **options)

    def encode(self, kind: str, dpi: int = 200) -> bytes:
        """Return the contents of a "pdf", "png" or "svg" file."""
        file = io.BytesIO()
        self.savefig(file, format=kind, dpi=dpi, metadata=METADATA[kind])
        return file.getvalue()

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        return self.encode("png"), {"width": round(110 * self.get_figwidth())}


class Canvas:
    """Seaborn's grid for a chart. Draw in `panels`, and then call `finish`."""

    def __init__(self, chart: Chart, values: Literal["x", "y", "both", "neither"] = "y") -> None:
        """`values` says which axes measure the metric, and so are shared within one metric only."""
        self.chart, self.width = chart, chart.spec.width
        self.figure = PaperFigure((self.width, chart.spec.height or self.width))
        FigureCanvasAgg(self.figure)
        self.sharing: dict[str, Sharing] = {
            axis: _sharing(chart) if values in (axis, "both") else True for axis in "xy"
        }
        self.places = list(product(range(len(chart.row.levels)), range(len(chart.col.levels))))
        self.shape = math.ceil(len(self.places) / chart.columns), chart.columns
        grid = seaborn.objects.Plot(pd.DataFrame(self.places, columns=["row", "col"]))
        facets = {"row": "row"} if chart.row.names else {"wrap": chart.columns}
        grid = grid.facet(col="col", **facets).share(**self.sharing).label(title="")
        grid.theme(dict(rcParams)).on(self.figure).plot()
        self.panels: list[Axes] = list(self.figure.axes)
        for panel in self.panels:
            panel.set_title("", visible=True)
        self.panel_height: float | None = None  # in inches, if the panels' shape is not to decide
        self.below = 0.0  # inches under the lowest panels that a kind fills itself
        self._names: dict[str, tuple[Sequence[float], Sequence[Label]]] = {}

    def __iter__(self) -> Iterator[tuple[Axes, pd.DataFrame]]:
        """Yield each panel, with its rows."""
        rows = self.chart.rows
        for panel, (row, col) in zip(self.panels, self.places, strict=True):
            yield panel, rows[(rows["row"] == row) & (rows["col"] == col)]

    def scales(self, axis: str) -> Iterator[tuple[Axes, pd.DataFrame]]:
        """Yield one panel of each group that shares this axis, with the whole group's rows."""
        sharing = self.sharing[axis]
        roles = [] if sharing is True else [sharing] if sharing else ["row", "col"]
        for _, rows in self.chart.rows.groupby(roles) if roles else [(None, self.chart.rows)]:
            yield self.panels[self.places.index((rows["row"].iloc[0], rows["col"].iloc[0]))], rows

    @property
    def lowest(self) -> list[Axes]:
        return self.panels[-self.shape[1] :]

    def name_levels(self, axis: str, places: Sequence[float], names: Sequence[Label]) -> None:
        """Put names at these places on an axis, once it is known how much room they have."""
        self._names[axis] = places, names

    def size_of(self, panel: Axes) -> tuple[float, float]:
        box = panel.get_position()
        return box.width * self.width, box.height * self.figure.get_figheight()

    def finish(
        self,
        bottom: Label,
        side: Label,
        keys: Sequence[LegendEntry] = (),
        above: Label | None = None,
    ) -> PaperFigure:
        """Name the axes and the panels, add the legend, and lay it all out.

        `above` is the title, unless one is declared.
        """
        figure, (rows, columns), spec = self.figure, self.shape, self.chart.spec
        size = rcParams["font.size"]
        margin = 0.6 + 0.25 * bool(self.chart.row.names) + 0.6 * (self.chart.kind == "heatmap")
        if "y" in self._names:
            across, down = ticks.name_down(self.panels, *self._names["y"], 0.32 * self.width)
            margin += across - 0.4
            self.panel_height = max(self.panel_height or 0, down)
        gap = 0.15 if self.sharing["y"] in (True, "row") else 0.45
        wide = (self.width - margin + gap) / columns - gap
        high = self.panel_height or _usual_height(wide, rows, columns)
        high = max(high, 0.9 * bool(self.chart.row.names))  # room for a row's name
        below = self.below + 0.22
        if "x" in self._names:
            below += ticks.name_across(self.panels, *self._names["x"], wide)
        bottom_text = folded(bottom, self.width - margin, size)
        header = self._add_header(above if spec.title is None else Label.of(spec.title), keys)
        overhead = header + below + depth(bottom_text, size) + 0.1 + self._add_titles(wide)
        overhead += (rows - 1) * (0.14 if self.sharing["x"] in (True, "col") else 0.3)
        height = spec.height or round(overhead + rows * high, 2)
        high = max((height - overhead) / rows, SMALLEST_PANEL)
        self._add_row_titles(high)
        figure.set_figheight(height)
        names = [
            figure.supxlabel(bottom_text) if bottom_text else None,
            figure.supylabel(folded(side, 0.95 * (height - header), size)) if side.pieces else None,
        ]
        self._lay_out(header)
        self._centre(names, header)
        for panel in self.panels:
            ticks.thin(panel, *self.size_of(panel))
        return figure

    def _add_header(self, heading: Label | None, keys: Sequence[LegendEntry]) -> float:
        """Add the title and the legend, and return the inches that they take."""
        figure, used = self.figure, 0.0
        from_top = inches_from(figure, (0, 1), figure.transFigure)
        if heading is not None and str(heading):
            size = rcParams["font.size"]
            title = folded(heading, self.width - 2 * PAD, size)
            place: dict[str, Any] = {"ha": "center", "va": "top", "transform": from_top}
            figure.text(self.width / 2, -PAD, title, fontsize=size, in_layout=False, **place)
            used = depth(title, size) + PAD
        if keys:
            texts = [folded(text, min(2.6, self.width - 0.6), most=2) for _, text in keys]
            legend = figure.legend(
                [handle for handle, _ in keys],
                texts,
                ncols=_legend_columns(texts, self.width - 2 * PAD),
                loc="upper center",
                bbox_to_anchor=(self.width / 2, -used - PAD),
                bbox_transform=from_top,
                **LEGEND,
            )
            legend.set_in_layout(False)
            used += legend.get_window_extent().height / figure.dpi + 2 * PAD
        return used

    def _add_titles(self, wide: float) -> float:
        """Name the columns, or each wrapped panel, and return the inches that the names take."""
        col, columns = self.chart.col, self.shape[1]
        titles = [folded(col.title(code), wide, most=4) for code in range(len(col.levels))]
        for panel, title in zip(self.panels, titles, strict=False):
            panel.set_title(title)
        lines = (titles[start : start + columns] for start in range(0, len(titles), columns))
        return sum(max(map(depth, line)) + PAD for line in lines if any(line))

    def _add_row_titles(self, high: float) -> None:
        row, columns = self.chart.row, self.shape[1]
        for code in range(len(row.levels)) if row.names else ():
            title = folded(row.title(code), high + 0.05, most=4)
            if row.names == METRIC and self.sharing["y"] == "row":
                self.panels[code * columns].set_ylabel(title, fontsize=small(), visible=True)
            else:
                look: dict[str, Any] = {"rotation": -90, "va": "center", "ma": "center"}
                look |= {"xycoords": "axes fraction", "textcoords": "offset points"}
                last = self.panels[(code + 1) * columns - 1]
                last.annotate(title, (1, 0.5), (4, 0), fontsize=small(), **look)

    def _lay_out(self, header: float) -> None:
        figure, height = self.figure, self.figure.get_figheight()
        rect = 0, 0, 1, 1 - header / height
        engine = ConstrainedLayoutEngine(h_pad=PAD, w_pad=PAD, hspace=0, wspace=0.02, rect=rect)
        with warnings.catch_warnings():
            warnings.filterwarnings("error", "constrained_layout not applied")
            try:
                engine.execute(figure)
                wide, high = self.size_of(self.panels[0])
            except UserWarning:
                wide = high = 0
        if min(wide, high) < SMALLEST_PANEL:
            option = "height" if self.chart.spec.height and high <= wide else "width"
            raise OptionError(option, "leaves the panels no room: raise it, or show less.")

    def _centre(self, names: Sequence[Any], header: float) -> None:
        """Centre the axes' names on the panels, as far as the figure's edges allow."""
        panels = Bbox.union([panel.get_position() for panel in self.panels])
        size, height = rcParams["font.size"], self.figure.get_figheight()
        across, up = names
        if across:
            reach = (inches(across.get_text(), size) / 2 + PAD) / self.width
            across.set_x(np.clip(panels.intervalx.mean(), reach, 1 - reach))
        if up:
            reach = inches(up.get_text(), size) / 2 / height
            up.set_y(np.clip(panels.intervaly.mean(), reach, 1 - header / height - reach))


def _usual_height(wide: float, rows: int, columns: int) -> float:
    if rows > 1:
        return min(max(0.75 * wide, 1.05), 1.5)
    return min(max(0.7 * wide if columns == 1 else wide, 1.2), 3.2 if columns == 1 else 2.1)


def inches_from(figure: Figure, origin: tuple[float, float], frame: Any) -> Transform:
    """Return coordinates in inches, from a point of the figure's or of a panel's frame."""
    return figure.dpi_scale_trans + ScaledTranslation(*origin, frame)


def _sharing(chart: Chart) -> Sharing:
    """Panels share the metric's scale, unless they show different metrics."""
    if chart.spec.sharey is not None:
        return chart.spec.sharey
    for role in "row", "col":
        if (
            chart.rows.groupby(role)["metric"].nunique() == 1
        ).all() and not chart.metric_label.pieces:
            return role if chart.row.names else False
    in_one_panel = chart.rows.groupby(["row", "col"])["metric"].nunique().max()
    return bool(chart.metric_label.pieces or in_one_panel > 1)


def _legend_columns(texts: Sequence[str], room: float) -> int:
    """Return the fewest columns that give the fewest lines within the room."""
    em = small() / 72
    widths = np.array([inches(text) for text in texts])
    widths += em * (LEGEND["handlelength"] + LEGEND["handletextpad"] + LEGEND["columnspacing"])
    for lines in range(1, len(texts)):
        columns = math.ceil(len(texts) / lines)
        if sum(map(max, np.array_split(widths, columns))) - em * LEGEND["columnspacing"] <= room:
            return columns
    return 1
