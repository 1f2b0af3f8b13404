"""A study as users name it: at most one name or path, among any number of overrides."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from simstudy.config import load_study
from simstudy.core.errors import InputError
from simstudy.engine.study import Study

_OVERRIDE = re.compile(r"~[\w./@]+$|[^=]*=")


def named_study(words: Sequence[str | Path | None], values: Mapping[str, Any] = {}) -> Study:
    overrides = [word for word in words if isinstance(word, str) and _is_override(word)]
    names = [word for word in words if word is not None and word not in overrides]
    if len(names) > 1:
        raise InputError(
            f"{str(names[1])!r} is not an override, and only one study can be run at a time. Write"
            " overrides as key=value, with no spaces."
        )
    return load_study(names[0] if names else None, overrides, values)


def _is_override(word: str) -> bool:
    if word.lower().endswith((".yaml", ".yml")) or word.startswith("~/"):
        return False
    return bool(_OVERRIDE.match(word))
