"""A finished figure, and the strokes that the figures share."""

import io
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_hex, to_rgb
from matplotlib.figure import Figure

from simstudy.report.style import INK, MUTED

ONE_PANEL, TWO_PANELS = (6.8, 4.5), (10.0, 4.3)  # inches
BAND_Z = 1.959963984540054  # bars and bands are 95% intervals
Point = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Drawing:
    figure: Figure
    numbers: pd.DataFrame  # what is plotted; the column `series` names each curve or set of points

    def picture(self, kind: str) -> bytes:
        """As "pdf" or "png". Undated, so that the same numbers give the same file."""
        file = io.BytesIO()
        self.figure.savefig(file, format=kind, metadata={"CreationDate": None})
        return file.getvalue()


def stacked(**series: pd.DataFrame) -> pd.DataFrame:
    """One table, whose first column says which series a row belongs to."""
    table = pd.concat([part.assign(series=name) for name, part in series.items()])
    return table.set_index("series").reset_index()


def label(
    axes: Axes, text: str, at: Point, offset: Point = (0, 0), colour: str = INK, **options: Any
) -> None:
    """Text beside a point, running away from it. The offset is in points."""
    across, up = offset
    defaults: dict[str, Any] = {
        "ha": "center" if across == 0 else "left" if across > 0 else "right",
        "va": "center" if up == 0 else "bottom" if up > 0 else "top",
    }
    axes.annotate(
        text, at, offset, textcoords="offset points", color=colour, zorder=6, **defaults | options
    )


def callout(
    axes: Axes, text: str, at: Point, offset: Point, colour: str = INK, **options: Any
) -> None:
    """A label some way off, joined to its point by a thin line."""
    line = {"arrowstyle": "-", "color": colour, "linewidth": 0.7, "shrinkB": 4}
    label(axes, text, at, offset, colour, arrowprops=line, **options)


def dot(axes: Axes, at: Point, colour: str) -> None:
    axes.plot(*at, "o", color=colour, ms=8, mec="white", mew=1, zorder=5, clip_on=False)


def guide(axes: Axes, x: float, dashes: str = ":") -> None:
    axes.axvline(x, color=MUTED, linestyle=dashes, linewidth=1.1, zorder=1.5)


def shade(axes: Axes, start: float, stop: float, colour: str) -> None:
    axes.axvspan(start, stop, color=colour, alpha=0.055, linewidth=0)


def shades(colour: str, count: int) -> list[str]:
    """From an estimator's colour towards black, for its curves at several settings."""
    return [to_hex(np.array(to_rgb(colour)) * light) for light in np.linspace(1, 0.35, count)]


def axes_through_origin(axes: Axes) -> None:
    """For pictures of the plane: equal scales, no grid, and both axes drawn at zero."""
    axes.set_aspect("equal")
    axes.grid(False)
    for line in (axes.axhline, axes.axvline):
        line(0, color=MUTED, linewidth=0.6, zorder=0.8)
