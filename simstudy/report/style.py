"""The one look of every plot, and the colour and marker that each estimator keeps."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, cycle
from typing import Any

import matplotlib.style
import seaborn
from matplotlib.rcsetup import cycler

INK, MUTED, FAINT = "#222222", "#666666", "#bbbbbb"  # text; guides; backdrops

# Okabe and Ito's and Tol's colour-blind-safe hues. A family shares a hue, and its members differ
# in lightness and marker, so that they stay apart in grey print.
_LOOKS = {
    "unshrunk": ("#555555", "o"),
    "shrinkage": ("#44aa99", "D"),
    "oracle_shrinkage": ("#b8a04a", "*"),
    "stein": ("#aa4499", "P"),
    "james_stein": ("#4477aa", "s"),
    "james_stein_plus": ("#ee7733", "^"),
    "pretest": ("#cc6677", "v"),
    "ols": ("#333333", "o"),
    "oracle_ols": ("#999933", "*"),
    "ridgeless": ("#8c8c8c", "h"),
    "ridge": ("#1f5fa8", "p"),
    "ridge_loo": ("#0072b2", "s"),
    "ridge_mallows": ("#56b4e9", "d"),
    "lasso": ("#c23b22", "<"),
    "lasso_cv": ("#d55e00", "^"),
    "lasso_1se": ("#e69f00", "v"),
    "lasso_plugin": ("#882255", ">"),
    "post_lasso_cv": ("#009e73", "D"),
    "post_lasso_plugin": ("#0b5d3b", "X"),
    "elastic_net_cv": ("#cc79a7", "P"),
    "relaxed_lasso_cv": ("#44aa99", "p"),
    "adaptive_lasso_cv": ("#aa4499", "<"),
    "single_selection": ("#d55e00", "v"),
    "double_selection": ("#0072b2", "s"),
    "partialling_out": ("#009e73", "D"),
    "dml": ("#cc79a7", "^"),
    "long_regression": ("#555555", "h"),
    "oracle_controls": ("#999933", "*"),
    "best_subset": ("#332288", "H"),
    "stepwise": ("#9a8fd8", "8"),
}
_SPARE_COLOURS = (
    *("#6a3d9a", "#33bbee", "#ee3377", "#8c510a", "#66a61e"),
    *("#ddaa33", "#003f5c", "#ff9d9a", "#5ab4ac", "#000000"),
)
_MARKERS = "osD^vPX<>ph*dH8"
DASHES: list[Any] = [
    "-",
    *((0, dashes) for dashes in ((4, 1.5), (1, 1.2), (5, 1.2, 1, 1.2), (2, 2), (8, 2))),
    *((0, dashes) for dashes in ((4, 1, 1, 1, 1, 1), (1, 2.5))),
]
NARROW = 4.5  # inches: one column of a journal is less
_TICKS = {"size": 2.5, "width": 0.6, "pad": 2}

_SETTINGS: dict[str, Any] = {
    "font.family": "DejaVu Sans",  # it comes with matplotlib, so plots look alike everywhere
    "font.size": 10.5,
    "mathtext.fontset": "dejavusans",
    "text.color": INK,
    "axes.titlesize": 11.5,
    "axes.titlelocation": "left",
    "axes.titlepad": 9,
    "axes.labelsize": 11,
    "axes.labelcolor": INK,
    "axes.edgecolor": MUTED,
    "axes.linewidth": 0.8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.prop_cycle": cycler(color=seaborn.color_palette("colorblind")),
    "grid.color": "#ececec",
    "grid.linewidth": 0.7,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "xtick.labelsize": 9.5,
    "ytick.labelsize": 9.5,
    "lines.linewidth": 1.9,
    "lines.markersize": 5,
    "legend.frameon": False,
    "legend.fontsize": 10,
    "legend.title_fontsize": 10,
    "figure.titlesize": 12.5,
    "figure.labelsize": 11,
    "figure.constrained_layout.use": True,
    "figure.constrained_layout.h_pad": 0.06,
    "figure.constrained_layout.w_pad": 0.08,
    "savefig.dpi": 200,
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
    "svg.hashsalt": "simstudy",  # the same plot gives the same file
}
_PAPER: dict[str, Any] = {
    "axes.titlelocation": "center",
    "axes.titlepad": 4,
    "axes.titley": 1,
    "axes.linewidth": 0.6,
    "axes.axisbelow": True,
    "grid.linewidth": 0.5,
    "lines.linewidth": 1.2,
    "lines.markersize": 4,
    "lines.markeredgewidth": 0.8,
    "figure.constrained_layout.use": False,
    **{f"{axis}tick.major.{key}": value for axis in "xy" for key, value in _TICKS.items()},
}


@contextmanager
def house_style() -> Iterator[None]:
    """Make and save figures inside this. The caller's own settings come back afterwards."""
    with matplotlib.style.context(["default", seaborn.axes_style("ticks"), _SETTINGS]):
        yield


@contextmanager
def paper_style(width: float) -> Iterator[None]:
    """The house style for a figure that is printed at its own size, so many inches wide."""
    size = 8 if width < NARROW else 9
    sizes = dict.fromkeys(("font.size", "axes.labelsize", "figure.labelsize"), size)
    smaller = ("axes.titlesize", "legend.fontsize", "xtick.labelsize", "ytick.labelsize")
    sizes |= dict.fromkeys(smaller, size - 1)
    with house_style(), matplotlib.style.context([_PAPER, sizes]), warnings.catch_warnings():
        # A letter that the font lacks shows as a box, which says as much as a warning for each.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        # What seaborn uses of newer versions of pandas and matplotlib is no concern of a user's.
        for category in DeprecationWarning, PendingDeprecationWarning:
            warnings.filterwarnings("ignore", category=category, module="seaborn")
        yield


def colour(estimator: str) -> str:
    """Of one of the estimators that come with simstudy."""
    return _LOOKS[estimator][0]


def palette(labels: Iterable[str]) -> dict[str, str]:
    """Distinct colours. Labels that simstudy does not know get colours that no estimator owns."""
    labels = list(dict.fromkeys(labels))
    unknown = sum(label not in _LOOKS for label in labels)
    more = seaborn.husl_palette(max(unknown - len(_SPARE_COLOURS), 0), s=0.75, l=0.55).as_hex()
    spare = chain(_SPARE_COLOURS, more)
    return {label: colour(label) if label in _LOOKS else next(spare) for label in labels}


def markers(labels: Iterable[str]) -> dict[str, str]:
    """Markers. Labels that simstudy does not know take the unused shapes first."""
    labels = list(dict.fromkeys(labels))
    taken = {_LOOKS[label][1] for label in labels if label in _LOOKS}
    spare = cycle(sorted(_MARKERS, key=taken.__contains__))
    return {label: _LOOKS[label][1] if label in _LOOKS else next(spare) for label in labels}


def plain(text: object) -> str:
    """Users' text, which matplotlib then draws as it is."""
    escaped = str(text).replace("$", r"\$")
    # Legends drop a label that starts with an underscore; a zero-width space hides it from them.
    return f"\u200b{escaped}" if escaped.startswith("_") else escaped
