"""Reading the results that simstudy 0.1 stored, which knew one vector of coefficients only."""

import re
from collections.abc import Iterable
from typing import Any


def upgraded_manifest(content: dict[str, Any], metrics: Iterable[str]) -> dict[str, Any]:
    """Return the manifest with what later formats record. `metrics` are its summary's."""
    swept = content["swept"]
    grid = [[key.strip() for key in axis.split(",")] for axis in content["config"].get("grid", ())]
    axes = [axis for axis in grid if set(axis) <= set(swept)]
    alone = [[key] for key in swept if not any(key in axis for axis in axes)]
    level = content["scenarios"][0]["measures"]["level"]
    return content | {
        "axes": axes + alone,
        "main_metric": "wmse",
        "metrics": {name: _metric(name, level) for name in metrics},
    }


def _metric(name: str, level: float) -> dict[str, Any]:
    measure, estimand = re.findall(r"^(.*?)(?:\[(\d+)\])?$", name, re.DOTALL)[0]
    known = "wmse mse bias2 variance wmse_difference wmse_ratio model_size true_positives"
    known += " false_positives penalty ridge_weight bias coverage"
    return {
        "measure": measure if measure in known.split() else None,
        "estimand": estimand or None,
        "title": name,
        "description": "",
        "nominal": {"coverage": level, "wmse_ratio": 1}.get(measure),
        "ranked": name in ("wmse", "mse"),
        "paired": not estimand
        and name not in ("bias2", "variance", "wmse_difference", "wmse_ratio"),
    }
