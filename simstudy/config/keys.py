"""Dotted keys, and the places that they name in a study."""

import re

from simstudy.core.errors import InputError, OptionError, suggest

Key = tuple[str, ...]

GROUPS = ("dgp", "dgp/x", "dgp/beta", "dgp/noise", "estimator", "backend")
SCENARIO_KEYS = ("seed", "replications", "precision", "max_replications", "baseline")
FIT_KEYS = ("timeout", "warnings")
MEASURE_KEYS = ("weight", "coefficients", "level", "null_value", "measures", "metrics")
PRESENTATION = ("labels", "figures", "tables", "published")  # their contents are plain data
STUDY_KEYS = (
    *("aim", "dgp", "estimator", "backend", "grid", "plot", "keep_estimates"),
    *(SCENARIO_KEYS + FIT_KEYS + MEASURE_KEYS + PRESENTATION),
)
_INSIDE = {
    "dgp": ("n", "p", "K", "snr", "sigma", "noncentrality"),
    "dgp.x": ("rho", "path", "columns", "missing", "sheet", "header", "decimal"),
}


def split(name: object) -> Key:
    """Split a dotted name. `dgp/x` is `dgp.x`, and the dot in a label such as `ridge_0.5` stays."""
    head, _, rest = (text := str(name).strip()).partition(".")
    # The name of a label, and a name under `where`, are study keys, which keep their dots.
    if head == "labels" and rest:
        return (head, rest[:-4], "tex") if rest.endswith(".tex") else (head, rest)
    if head in PRESENTATION and ".where." in text:
        before, _, after = text.partition(".where.")
        return (*split(before), "where", after)
    if not all(key := tuple(re.split(r"/|(?<!\d)\.|\.(?!\d)", text))):
        raise InputError(f"{name!r} is not a key: write one such as dgp.p or replications.")
    return key


def dotted(key: Key) -> str:
    return ".".join(map(str, key))


def is_labelled(key: Key) -> bool:
    return len(key) == 2 and key[0] in ("estimator", "metrics")


def group_of(key: Key) -> str | None:
    """Return the group whose presets can fill this place."""
    group = key[0] if is_labelled(key) else "/".join(map(str, key))
    return group if group in GROUPS else None


def holds_object(key: Key) -> bool:
    """Say whether a DGP, a part of one, an estimator, a metric or a backend goes here."""
    return is_labelled(key) or group_of(key) not in (None, "estimator")


def check_key(key: Key) -> None:
    if key[0] == "hydra":
        raise OptionError(
            dotted(key),
            "is a setting of Hydra's own. Here --out DIR chooses the folder, sweeps run in parallel"
            " (--jobs N, or backend=dask on a cluster), and presets are found beside the study.",
        )
    if key[:2] == ("dgp", "estimators"):
        raise OptionError(dotted(key), "belongs in a preset: choose yours with estimator.")
    if key[0] not in STUDY_KEYS:
        meant = [f"{p}.{n}" for p in _INSIDE for n in _INSIDE[p] if n.lower() == key[0].lower()]
        hint = f"Did you mean {meant[0]!r}?" if meant else suggest(key[0], STUDY_KEYS)
        raise OptionError(dotted(key), f"is not a key of a study. {hint}")
