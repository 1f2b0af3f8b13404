"""Settings and counts, written for a reader."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

UNSET = "–"  # the value of a swept key in a scenario that does not have it


def spell(value: object) -> str:
    """Return a setting as it is typed on the command line."""
    if value is None:
        return "null"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{value:.12g}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(spell, value))}]"
    return one_line(str(value))


def one_line(text: str) -> str:
    """Return users' text with no line breaks and no control codes."""
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())


def spell_settings(settings: Mapping[str, Any]) -> str:
    return " ".join(f"{key}={spell(value)}" for key, value in settings.items())


def fold_key(key: str) -> str:
    """Break a long key at its dots, since the values under it are mostly short."""
    if " " in key:
        return key
    return textwrap.fill(key.replace(".", ". "), 14, break_long_words=False).replace(". ", ".")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def abridged(items: Sequence[str], most: int) -> list[str]:
    """Return the items or, if there are too many, those at each end."""
    return list(items) if len(items) <= most else [*items[:4], "…", *items[-2:]]
