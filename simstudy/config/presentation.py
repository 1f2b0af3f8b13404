"""The keys that say how results are shown. Their contents are plain data, and not study keys."""

from typing import Any

from simstudy.core.errors import OptionError

PRESENTATION = ("labels", "figures", "tables", "published")


def presentation_key(name: str) -> tuple[str, ...] | None:
    """Split a dotted name such as `figures.risk.where.dgp.p`, if it is one of these keys.

    A label's name and a name under `where` are study keys, so they keep their dots.
    """
    head, _, rest = name.partition(".")
    if head not in PRESENTATION:
        return None
    if head == "labels":
        parts = [rest.removesuffix(".tex"), "tex"] if rest.endswith(".tex") else [rest]
    else:
        before, where, after = f"{rest}.".partition(".where.")
        parts = [*before.split("."), where.strip("."), after.rstrip(".")]
    return (head, *filter(None, parts))


def merged(old: Any, new: Any) -> Any:
    """Merge mappings key by key. Any other value takes the place of the old one."""
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return new
    return old | {name: merged(old.get(name), value) for name, value in new.items()}


def refuse_sweep(name: str) -> OptionError:
    return OptionError(name, "cannot be swept: it changes no number. Write a list in [ ].")
