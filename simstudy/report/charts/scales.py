"""Linear or logarithmic axes, as the numbers call for, with ticks that can be read."""

from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis as Ruler
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator, ScalarFormatter

from simstudy.core.arrays import Vector
from simstudy.report.charts.marks import folded
from simstudy.report.charts.series import Series
from simstudy.report.grid import Axis
from simstudy.report.rounding import significant

WIDE_RANGE = 25  # the ratio of largest to smallest value that calls for a log scale
LETTERS_PER_INCH = 11


class Scale(NamedTuple):
    kind: str = "linear"
    options: dict[str, Any] = {}  # noqa: RUF012

    @classmethod
    def logarithmic(cls, numbers: Vector) -> "Scale":
        """With a linear stretch up to the least positive number, if there is a zero."""
        positive = _clear_of_zero(numbers)
        if len(positive) == len(numbers):
            return cls("log")
        return cls(
            "symlog", {"linthresh": 10 ** np.floor(np.log10(positive.min())), "linscale": 0.5}
        )


def scale_values(panel: Axes, series: Series, along: str = "y") -> None:
    """Set the scale, limits and ticks of the axis that shows the metric."""
    values = series.values
    positive = _clear_of_zero(values)
    # A zero has no place on a log scale, so with one the range must be wider still.
    ratio = WIDE_RANGE if len(positive) == len(values) else WIDE_RANGE**2
    wide = values.min() >= 0 and len(positive) and positive.max() > ratio * positive.min()
    wide = wide and not series.is_share
    scale = Scale.logarithmic(values) if wide else Scale()
    reach: list[Any] = [values, [] if series.reference is None else [series.reference]]
    for curve in series.curves:
        # An interval that runs down to zero would leave no room for the rest on a log scale.
        floor = curve.value / 2 if wide else -np.inf
        reach += [np.maximum(curve.value - curve.margin, floor), curve.value + curve.margin]
        reach.append(np.where(np.isfinite(curve.value), curve.exact, np.nan))
    every = np.concatenate(reach)
    every = every[every > 0] if scale.kind == "log" else every
    low, high = np.nanmin(every), np.nanmax(every)
    if scale.kind == "linear" and 0 < low < high / 3:
        low = 0.0
    ruler = _apply(panel, along, scale, low, high)
    ends = ruler.get_transform().transform(np.array([low, high]))
    margin = 0.05 * (np.ptp(ends) or abs(ends[0]) or 1)
    limits = ruler.get_transform().inverted().transform(ends + np.array([-margin, margin]))
    getattr(panel, f"set_{along}lim")(*limits)


def scale_levels(panel: Axes, axis: Axis, inches: float) -> Vector:
    """Lay a swept key along the bottom. Returns where each level is."""
    labels = [folded("\n".join(level), 16) for level in axis.levels]
    letters = max(len(line) for label in labels for line in label.split("\n")) + 1
    needed = letters / LETTERS_PER_INCH / inches  # the share of the axis that one label takes
    if axis.numbers is None:
        places = np.arange(len(labels), dtype=float)
        slant: dict[str, Any] = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}
        crowded = needed * len(labels) > 1
        slanted = [folded(label, 30) for label in axis.labels]
        panel.set_xticks(places, slanted if crowded else labels, **(slant if crowded else {}))
        panel.set_xlim(-0.5, len(labels) - 0.5)
        panel.grid(visible=False, axis="x")
        return places
    places = axis.numbers
    scale = Scale.logarithmic(places) if _spaced_by_ratios(places) else Scale()
    ruler = _apply(panel, "x", scale, places[0], places[-1])
    spots = ruler.get_transform().transform(places)
    spots = (spots - spots[0]) / np.ptp(spots)
    if len(places) <= 12 or len(axis.keys) > 1:
        kept = [0]
        for level in range(1, len(places)):
            if spots[level] - spots[kept[-1]] >= needed:
                kept.append(level)
        panel.set_xticks(places[kept], [labels[level] for level in kept])
    return places


def _apply(panel: Axes, along: str, scale: Scale, low: float, high: float) -> Ruler:
    getattr(panel, f"set_{along}scale")(scale.kind, **scale.options)
    ruler: Ruler = getattr(panel, f"{along}axis")
    if scale.kind == "linear":
        ruler.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10]))
        if 1e-4 < max(abs(low), abs(high)) < 1e6:
            ruler.set_major_formatter(ScalarFormatter(useOffset=False))
            return ruler
    elif scale.kind == "log" and high < 1000 * low:
        subs = (1, 2, 5) if high < 100 * low else (1, 3)
        ruler.set_major_locator(LogLocator(subs=subs, numticks=12))
    # Minor ticks and typeset powers of ten would take most of the time that drawing does.
    ruler.set_minor_locator(NullLocator())
    ruler.set_major_formatter(FuncFormatter(lambda x, _: significant(x, 10).replace("-", "−")))
    return ruler


def _clear_of_zero(numbers: Vector) -> Vector:
    return np.asarray(numbers[numbers > 1e-20 * numbers.max()])


def _spaced_by_ratios(levels: Vector) -> bool:
    """Whether a log scale spreads these rising levels more evenly."""
    positive = levels[levels > 0]
    if levels[0] < 0 or len(positive) < 3 or positive[-1] < 8 * positive[0]:
        return False
    gaps, ratios = np.diff(positive), np.diff(np.log(positive))
    return bool(ratios.std() / ratios.mean() < gaps.std() / gaps.mean())
