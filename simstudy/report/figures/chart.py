"""What one figure shows: its kind, its rows of numbers, and what plays each role."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle
from typing import Any, NamedTuple

import pandas as pd
import seaborn

from simstudy.core.errors import OptionError
from simstudy.report import style
from simstudy.report.declarations import FigureSpec, Kind
from simstudy.report.labels import Label
from simstudy.report.view import Extract, Variable

MOST_PANELS = 60
ROOMY_PANEL, NARROW_PANEL = 2.0, 1.05  # inches
ESTIMATOR, METRIC = ["estimator"], ["metric"]


class Look(NamedTuple):
    colour: Any
    marker: str
    dashes: Any


@dataclass(frozen=True, eq=False)
class Chart:
    spec: FigureSpec
    kind: Kind
    extract: Extract
    x: Variable
    y: Variable
    hue: Variable
    col: Variable
    row: Variable

    @cached_property
    def rows(self) -> pd.DataFrame:
        """The extract's rows along x, with their level in each role and their place in `looks`."""
        levels = {role: getattr(self, role).codes for role in FigureSpec.ROLES}
        rows = self.extract.rows.assign(**levels, look=self._coloured.codes)
        return rows.sort_values("x", kind="stable")

    @cached_property
    def looks(self) -> list[Look]:
        """Colours, markers and dashes. An estimator has the same in each figure of its study."""
        coloured = self._coloured
        if coloured.names == ESTIMATOR:
            every = self.extract.view.estimators
            colours, markers = style.palette(every), style.markers(every)
            dashes = dict(zip(every, cycle(style.DASHES)))
            return [Look(colours[name], markers[name], dashes[name]) for (name,) in coloured.levels]
        count = len(coloured.levels)
        name = "crest" if coloured.numbers is not None else "colorblind" if count <= 10 else "husl"
        shapes = style.markers(map(str, range(count))).values()
        return list(map(Look, seaborn.color_palette(name, count), shapes, cycle(style.DASHES)))

    @property
    def is_horizontal(self) -> bool:
        """Whether estimators are listed down the side, where their names have room."""
        return self.x.names == ESTIMATOR and self.kind != "heatmap"

    @cached_property
    def metric_label(self) -> Label:
        """The metric's label, or none if the panels or the legend name several."""
        metrics = self.extract.rows["metric"].unique()
        return Label() if len(metrics) > 1 else self.extract.labels.metric(metrics[0])

    @property
    def columns(self) -> int:
        """How many panels stand side by side."""
        count, width = len(self.col.levels), self.spec.width
        if self.row.names or self.spec.wrap:
            return min(count, self.spec.wrap or count)
        most = max(int(width / (ROOMY_PANEL if count <= 9 else 1.5)), 1 + (width >= 3))
        most = max(most - (self.is_horizontal and width < style.NARROW), 1)
        return math.ceil(count / math.ceil(count / most))

    @cached_property
    def _coloured(self) -> Variable:
        return self.hue if self.hue.names else self.extract.variable(ESTIMATOR)


def arrange(extract: Extract, spec: FigureSpec) -> Chart:
    """Fill the roles that the declaration leaves open, so that each row has a place of its own."""
    roles = {role: list(names) for role, names in spec.roles.items()}

    def placed() -> list[str]:
        return [name for names in roles.values() for name in names]

    def next_axis() -> list[str]:
        return next(iter(extract.axes_to_plot(placed())), [])

    def estimators() -> list[str]:
        return [] if "estimator" in placed() else list(ESTIMATOR)

    if spec.kind == "nested_loop" and not spec.x:
        roles["x"] = [key for axis in extract.axes_to_plot(placed())[::-1] for key in axis]
    elif spec.kind == "box":
        roles["x"] = roles["x"] or estimators() or next_axis()
    elif spec.kind in (None, "line", "point", "heatmap", "bias_variance"):
        roles["x"] = roles["x"] or next_axis() or estimators()
    if spec.kind == "heatmap":
        roles["y"] = roles["y"] or next_axis() or estimators()
    if spec.kind in (None, "line", "point", "nested_loop", "qq", "box"):
        roles["hue"] = roles["hue"] or estimators()
    if "estimator" not in placed():
        roles["row" if roles["col"] and not spec.wrap else "col"] += ESTIMATOR
    _into_panels(extract, spec, roles, extract.remaining(placed()))
    x, y, hue, col, row = (
        extract.variable(roles[role], rising=role in ("x", "y")) for role in FigureSpec.ROLES
    )
    if (count := len(col.levels) * len(row.levels)) > MOST_PANELS:
        raise OptionError(
            "where",
            f"leaves {count:,} panels, and the limit is {MOST_PANELS}: narrow it, list fewer"
            " estimators, or choose kind: nested_loop.",
        )
    kind = spec.kind or ("line" if x.numbers is not None and x.levels[1:] else "point")
    return Chart(spec, kind, extract, x, y, hue, col, row)


def _into_panels(
    extract: Extract, spec: FigureSpec, roles: dict[str, list[str]], groups: list[list[str]]
) -> None:
    """Give the first group the columns, and the others the rows. Too many columns are wrapped."""
    for group in groups:
        roles["row" if roles["col"] and not spec.wrap else "col"] += group
    most = max(spec.width / NARROW_PANEL, 2)
    across, down = (len(extract.variable(roles[role]).levels) for role in ("col", "row"))
    if across > most and roles["row"] and not spec.row:
        if down <= most and not spec.col:
            roles["col"], roles["row"] = roles["row"], roles["col"]
        else:
            roles["col"], roles["row"] = roles["row"] + roles["col"], []
