"""Dotted keys, and the places that they name in a study."""

import re

from simstudy.config.presentation import PRESENTATION
from simstudy.core.errors import InputError, OptionError, suggest

Key = tuple[str, ...]

TARGET = "_target_"
GROUPS = ("dgp", "dgp/x", "dgp/beta", "dgp/noise", "estimator", "backend")
SCENARIO_KEYS: Key = ("seed", "replications", "precision", "max_replications", "baseline")
SCENARIO_KEYS += ("timeout", "warnings")
MEASURE_KEYS = ("weight", "coefficients", "level", "null_value", "measures")
STUDY_KEYS = (
    *("aim", "dgp", "estimator", "backend", "grid", "metrics", "plot", "keep_estimates"),
    *PRESENTATION,
    *SCENARIO_KEYS,
    *MEASURE_KEYS,
)


def split(text: object) -> Key:
    """`dgp/x` is `dgp.x`. A dot between digits belongs to a label, as in `ridge_0.5`."""
    key = tuple(re.split(r"/|(?<!\d)\.|\.(?!\d)", str(text).strip()))
    if not all(key):
        raise InputError(f"{text!r} is not a key: write one such as dgp.p or replications.")
    return key


def dotted(key: Key) -> str:
    return ".".join(map(str, key))


def is_labelled(key: Key) -> bool:
    return len(key) == 2 and key[0] in ("estimator", "metrics")


def group_of(key: Key) -> str | None:
    """The group whose options can fill this place."""
    group = key[0] if is_labelled(key) else "/".join(map(str, key))
    return group if group in GROUPS else None


def holds_object(key: Key) -> bool:
    """Whether a DGP, a part of one, an estimator, a metric or a backend goes here."""
    return is_labelled(key) or group_of(key) not in (None, "estimator")


def check_top_level(key: Key) -> None:
    if key[0] not in STUDY_KEYS:
        inside = ("dgp.n", "dgp.p", "dgp.K", "dgp.snr", "dgp.sigma", "dgp.noncentrality")
        of_x = ("rho", "path", "columns", "missing", "sheet", "header", "decimal")
        known = (*inside, *(f"dgp.x.{name}" for name in of_x))
        meant = [name for name in known if name.lower().endswith(f".{key[0]}".lower())]
        hint = f"Did you mean {meant[0]!r}?" if meant else suggest(key[0], STUDY_KEYS)
        raise OptionError(dotted(key), f"is not a key of a study. {hint}")
