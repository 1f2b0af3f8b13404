"""Linear or logarithmic axes, as declared or as the numbers call for."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator, ScalarFormatter

from simstudy.core.arrays import Vector
from simstudy.core.errors import OptionError
from simstudy.report.declarations import Limits
from simstudy.report.figures.canvas import Canvas
from simstudy.report.figures.chart import Chart
from simstudy.report.figures.lettering import folded
from simstudy.report.labels import Label, joined
from simstudy.report.rounding import significant

WIDE_RANGE = 25  # the ratio of largest to smallest value that calls for a log scale
MOST_TICKS = 12


def value_options(chart: Chart) -> tuple[str, bool | None, Limits | None]:
    """Return the metric's axis, with its declared scale and limits."""
    spec = chart.spec
    if not chart.is_horizontal:
        return "y", spec.logy, spec.ylim
    return "x", spec.logy if spec.logx is None else spec.logx, spec.xlim or spec.ylim


def spans_decades(values: Vector) -> bool:
    positive = _clear_of_zero(values)
    # A zero has no place on a log scale, so with one the range must be wider still.
    ratio = WIDE_RANGE if len(positive) == len(values) else WIDE_RANGE**2
    return bool(values.min() >= 0 and len(positive) and positive.max() > ratio * positive.min())


def set_scale(
    panel: Axes, along: str, values: Vector, reach: Vector, log: bool, limits: Limits | None
) -> None:
    """Give an axis a scale that holds the values, and limits that also hold `reach`."""
    declared = [end for end in limits or () if end is not None]
    values = np.concatenate([values, declared])
    kind, options = _logarithmic(values) if log else ("linear", {})
    every = np.concatenate([values, reach])
    every = every[np.isfinite(every) & ((every > 0) | (kind != "log"))]
    low, high = every.min(), every.max()
    getattr(panel, f"set_{along}scale")(kind, **options)
    axis: Axis = getattr(panel, f"{along}axis")
    ends = axis.get_transform().transform(np.array([low, high]))
    margin = 0.05 * (np.ptp(ends) or abs(ends[0]) or 1)
    padded = axis.get_transform().inverted().transform(ends + np.array([-margin, margin]))
    pairs = zip(padded, limits or (None, None), strict=True)
    low, high = (found if given is None else given for found, given in pairs)
    getattr(panel, f"set_{along}lim")(low, high)
    set_ticks(axis, kind, low, high)


def set_ticks(axis: Axis, kind: str, low: float, high: float) -> None:
    if kind == "linear" or (kind == "log" and high < 4 * low):
        axis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], min_n_ticks=3))
    elif kind == "log" and high < 1000 * low:
        subs = (1, 2, 5) if high < 100 * low else (1, 3)
        axis.set_major_locator(LogLocator(subs=subs, numticks=MOST_TICKS))
    # Minor ticks and typeset powers of ten would take most of the time that drawing does.
    axis.set_minor_locator(NullLocator())
    if kind == "linear" and 1e-4 < max(abs(low), abs(high)) < 1e6:
        axis.set_major_formatter(ScalarFormatter(useOffset=False))
    else:
        axis.set_major_formatter(FuncFormatter(lambda x, _: significant(x, 10).replace("-", "−")))


def place_levels(canvas: Canvas, as_numbers: bool) -> Vector:
    """Lay the levels of x along their axis, as quantities or as names, and return their places."""
    chart = canvas.chart
    x, spec, count = chart.x, chart.spec, len(chart.x.levels)
    if x.numbers is None or not (as_numbers or spec.logx or spec.xlim):
        for option in () if chart.is_horizontal else ("logx", "xlim"):
            if getattr(spec, option):
                raise OptionError(option, "needs an x whose values are numbers: leave it out.")
        along = "y" if chart.is_horizontal else "x"
        canvas.name_levels(along, range(count), [joined(x.values(code)) for code in range(count)])
        for panel in canvas.panels:
            panel.set(
                **{f"{along}lim": (count - 0.5, -0.5) if along == "y" else (-0.5, count - 0.5)}
            )
        return np.arange(count, dtype=float)
    panel = canvas.panels[0]
    log = _spaced_by_ratios(x.numbers) if spec.logx is None else spec.logx
    set_scale(panel, "x", x.numbers, x.numbers, log, spec.xlim)
    if count <= MOST_TICKS or x.names[1:]:
        limits = panel.get_xlim()
        texts = ["\n".join(map(_tick_text, x.values(code))) for code in range(count)]
        panel.set_xticks(x.numbers, texts)
        panel.set_xlim(limits)
        canvas.below += 0.13 * len(x.names[1:])
    return x.numbers


def _tick_text(label: Label) -> str:
    text = folded(label, 1.0, most=1)
    return f"−{text[1:]}" if text.startswith("-") else text


def _logarithmic(numbers: Vector) -> tuple[str, dict[str, Any]]:
    """Return a log scale, with a linear stretch around zero unless all are positive."""
    if len(_clear_of_zero(numbers)) == len(numbers):
        return "log", {}
    least = _clear_of_zero(np.abs(numbers)).min(initial=max(np.abs(numbers).max(), 1))
    return "symlog", {"linthresh": 10 ** np.floor(np.log10(least)), "linscale": 0.5}


def _clear_of_zero(numbers: Vector) -> Vector:
    return np.asarray(numbers[numbers > 1e-20 * max(numbers.max(), 0)])


def _spaced_by_ratios(levels: Vector) -> bool:
    """Return whether a log scale spreads these rising levels more evenly."""
    positive = levels[levels > 0]
    if levels[0] < 0 or len(positive) < 3 or positive[-1] < 8 * positive[0]:
        return False
    gaps, ratios = np.diff(positive), np.diff(np.log(positive))
    return bool(ratios.std() / ratios.mean() < gaps.std() / gaps.mean())
