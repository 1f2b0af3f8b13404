"""A study as users name it: at most one name or path, among any number of overrides."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from simstudy.config.load import load_study
from simstudy.config.locations import SUFFIXES
from simstudy.core.errors import InputError
from simstudy.engine.study import Study


def named_study(words: Sequence[str | Path | None], values: Mapping[str, Any] = {}) -> Study:
    """Load the study that these words describe. Hydra's `+experiment=NAME` is a name too."""
    given = [re.sub(r"^\+*experiments?=", "", w) if isinstance(w, str) else w for w in words]
    overrides = [word for word in given if isinstance(word, str) and is_override(word)]
    names = [word for word in given if word is not None and word not in overrides]
    if len(names) > 1:
        raise InputError(
            f"{str(names[1])!r} is not an override, and only one study can be run at a time. Write"
            " overrides as key=value, with no spaces."
        )
    return load_study(names[0] if names else None, overrides, values)


def is_override(word: str) -> bool:
    is_path = word.lower().endswith(SUFFIXES) or word.startswith("~/")
    return not is_path and bool(re.match(r"~[\w./@]+$|[^=]*=", word))
