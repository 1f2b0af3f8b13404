"""Tick labels that fit their room."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FixedFormatter, FixedLocator

from simstudy.report.figures.lettering import depth, folded, inches, line_height, longest_word
from simstudy.report.labels import Label

GAP = 0.05  # inches between two labels
LONGEST_SLANTED = 1.5
MOST_ROWS = 40  # beyond so many names down the side, some are left out


def name_across(
    panels: Sequence[Axes], places: Sequence[float], names: Sequence[Label], wide: float
) -> float:
    """Name categories along the bottom, upright if they fit. Return the further inches taken."""
    slot = wide / len(names)
    texts = [folded(name, max(slot - GAP, longest_word(name)), most=4) for name in names]
    widths = [0, *map(inches, texts), 0]  # a long word may take room that its neighbours leave
    upright = all((left + right) / 2 + GAP <= slot for left, right in pairwise(widths))
    upright = upright and max(map(depth, texts)) <= 3 * line_height()
    look: dict[str, Any] = {}
    if not upright:
        lines = max(min(int(slot / line_height()), 2), 1)
        texts = [folded(name, LONGEST_SLANTED, most=lines) for name in names]
        look = {"rotation": 90, "ma": "right"}
    for panel in panels:
        panel.set_xticks(places, texts, **look)
        panel.grid(visible=False, axis="x")
    return max(map(depth if upright else inches, texts)) - line_height()


def name_down(
    panels: Sequence[Axes], places: Sequence[float], names: Sequence[Label], room: float
) -> tuple[float, float]:
    """Name categories down the side. Return the inches that they need, across and down."""
    texts = [folded(name, room) for name in names]
    for panel in panels:
        panel.set_yticks(places, texts)
        panel.grid(visible=False, axis="y")
    down = min(len(texts), MOST_ROWS) * (max(map(depth, texts)) + GAP)
    return max(map(inches, texts)), max(down, 0.6)


def thin(panel: Axes, wide: float, high: float) -> None:
    """Drop each tick whose label would run into the one before it."""
    for axis, length in (panel.xaxis, wide), (panel.yaxis, high):
        places = np.asarray(axis.get_majorticklocs())
        texts = axis.get_major_formatter().format_ticks(list(places))
        scale = axis.get_transform().transform
        ends = scale(np.asarray(axis.get_view_interval()))
        spots = (scale(places) - ends[0]) / (ends[1] - ends[0]) * length
        inside = [j for j in np.argsort(places) if -1e-6 <= spots[j] <= length + 1e-6]
        upright = axis is panel.xaxis and not any(t.get_rotation() for t in axis.get_ticklabels())
        sizes = [inches(text) + GAP if upright else 0.9 * depth(text) for text in texts]
        kept: list[int] = []
        for j in inside:
            if not kept or abs(spots[j] - spots[kept[-1]]) >= (sizes[j] + sizes[kept[-1]]) / 2:
                kept.append(j)
        if len(kept) < len(inside):
            axis.set_major_locator(FixedLocator(places[kept].tolist()))
            axis.set_major_formatter(FixedFormatter([texts[j] for j in kept]))
