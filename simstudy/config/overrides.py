"""Hydra's override grammar: reading values and sweeps, and writing them back."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import ChoiceSweep, Glob, Quote, QuotedString, RangeSweep
from hydra.core.override_parser.types import Sweep as HydraSweep
from hydra.errors import HydraException

from simstudy.config.locations import SUFFIXES
from simstudy.config.yaml_file import unquoted
from simstudy.core.errors import InputError, OptionError
from simstudy.engine.study import MOST_SCENARIOS


@dataclass(frozen=True)
class Sweep:
    values: list[Any]


def is_override(word: str) -> bool:
    is_path = word.lower().endswith(SUFFIXES) or word.startswith("~/")
    return not is_path and bool(re.match(r"~[\w./@]+$|[^=]*=", word))


def split_override(override: str) -> tuple[str, str, str]:
    """Return the prefix (+, ++, ~ or nothing), the key and the value's text."""
    left, equals, text = str(override).partition("=")
    key = left.lstrip("+~")
    prefix = left.removesuffix(key)
    if not key.strip() or not (equals or prefix == "~") or prefix not in ("", "+", "++", "~"):
        raise InputError(
            f"{override!r} is not an override: write key=value, with no spaces, as in dgp.p=20,50."
        )
    if re.search(r"[^\\],$", text) and key.strip() != "aim":
        raise InputError(f"{override!r} ends with a comma: leave no space after it, or drop it.")
    return prefix, key.strip(), text


def parse_value(key: str, text: str) -> Any:
    """Return a plain value, a `Sweep`, or a `Glob` that is yet to choose among presets."""
    if not text.strip():
        raise OptionError(key, "has no value: give one after the =, or null for none.")
    # The grammar takes only ASCII unquoted, so each other character goes in as a code.
    coded = re.sub(r"[^\x00-\x7f]", lambda match: f"U__{ord(match[0])}__", text)
    try:
        value = _parser().parse_override(f"key={coded}").value()
        if not isinstance(value, HydraSweep | Glob):  # `value` forgets which text was in quotes
            return _plain(_parser().parse_rule(coded.strip(), "element"))
    except (HydraException, RecursionError):
        if key.endswith(("x.path", "x.decimal")):  # data (1).csv and a comma are no bare words
            return text
        raise OptionError(
            key,
            f"has the value {text[:80]}, which cannot be read. Write 1,2 or range(1,3) for a sweep"
            " and [1,2] for a list. Text with punctuation needs quotes inside the shell's own, as"
            " in 'key=[age,\"wage (net)\"]'.",
        ) from None
    if isinstance(value, Glob):
        return value
    if isinstance(value, ChoiceSweep) and not value.shuffle:
        return Sweep(_plain(value.list))
    if isinstance(value, RangeSweep) and not value.shuffle:
        return Sweep(_range(key, coded, value))
    raise OptionError(key, "cannot be swept at random: list its values, or give a range.")


def as_override(key: str, value: Any) -> str:
    """Return the override that sets a key to a plain value."""
    return f"{key}={as_text(value)}"


def as_text(value: Any) -> str:
    """Return a value as it is written in an override. An object raises a TypeError."""
    if isinstance(value, Sweep):
        listed = ",".join(map(as_text, value.values))
        return listed if len(value.values) > 1 else f"choice({listed})"
    if isinstance(value, Mapping):
        return "{" + ",".join(f"{_as_key(k)}:{as_text(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list | tuple):
        return f"[{','.join(map(as_text, value))}]"
    if isinstance(value, str):
        is_word = re.fullmatch(r"[A-Za-z_][\w./-]*", value) and unquoted(value) == value
        bare = is_word and value.lower() not in ("null", "true", "false")
        return value if bare else QuotedString(value, Quote.single).with_quotes()
    if isinstance(value, bool | None):
        return "null" if value is None else str(value).lower()
    if isinstance(value, int | float):
        return repr(value)
    raise TypeError(f"{type(value).__name__} cannot be written as an override")


def _as_key(key: Any) -> str:
    return re.sub(r"[\\()\[\]{}:=, \t]", r"\\\g<0>", str(key))


@cache
def _parser() -> OverridesParser:
    return OverridesParser.create()


def _plain(value: Any) -> Any:
    if isinstance(value, list):
        return [_plain(entry) for entry in value]
    if isinstance(value, dict):
        return {_plain(key): _plain(entry) for key, entry in value.items()}
    if not isinstance(value, str | QuotedString):
        return value
    text = value if isinstance(value, str) else value.text
    text = re.sub(r"U__(\d{3,7})__", lambda code: chr(int(code[1])), text)
    return unquoted(text) if isinstance(value, str) else text


def _range(key: str, text: str, sweep: RangeSweep) -> list[Any]:
    """Count in decimal arithmetic, so that range(0.1,0.4,0.1) is 0.1, 0.2 and 0.3."""
    # Hydra's `sort` moves the ends of a range wrongly, so only its direction is taken from there.
    (call,) = re.findall(r"range\s*\((?:[^()]|\([^()]*\))*\)", text)[-1:]
    written = _parser().parse_rule(call, "function")
    start, stop, step = (Decimal(str(end)) for end in (written.start, written.stop, written.step))
    if not all(end.is_finite() for end in (start, stop, step)) or not step:
        raise OptionError(key, "has a range that never ends: give finite ends and a nonzero step.")
    if (count := math.ceil((stop - start) / step)) > MOST_SCENARIOS:
        raise OptionError(key, f"takes over {MOST_SCENARIOS:,} values: use a larger step.")
    whole = all(isinstance(end, int) for end in (sweep.start, sweep.stop, sweep.step))
    values = [(int if whole else float)(start + i * step) for i in range(count)]
    return sorted(values, reverse=sweep.step < 0)
