"""What one cell of a user's table holds: a number, nothing, or text."""

import math
import re
from collections.abc import Iterable
from typing import Literal, TypeAlias

Cell: TypeAlias = str | float
Decimal: TypeAlias = Literal[".", ","]

MISSING = frozenset({"", ".", "-", "na", "n/a", "#n/a", "<na>", "nan", "null", "none"})
TRUTH_VALUES = {"true": 1.0, "false": 0.0}


def _spelling(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"[0-9]+|[1-9][0-9]{{0,2}}(?:[{thousands}'’\s][0-9]{{3}})+"
    digits = rf"(?:{whole})(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+"
    return re.compile(rf"[-−+]?(?:{digits})(?:[eE][-−+]?[0-9]+)?")


_SPELLINGS: dict[Decimal, re.Pattern[str]] = {".": _spelling(".", ","), ",": _spelling(",", ".")}
_GROUPING = {".": re.compile(r"[,'’\s]"), ",": re.compile(r"[.'’\s]")}


def as_cell(value: object) -> Cell:
    """Of what a spreadsheet or a typed file holds. Dates become text, and so are refused."""
    if isinstance(value, int | float):
        return "" if math.isnan(value) else float(value)
    return "" if value is None else str(value).strip()


def value_of(cell: Cell, decimal: Decimal) -> float | None:
    """NaN for a missing value, and None for text."""
    if not isinstance(cell, str):
        return cell
    if _SPELLINGS[decimal].fullmatch(cell):
        return float(_GROUPING[decimal].sub("", cell).replace(",", ".").replace("−", "-"))
    return math.nan if cell.lower() in MISSING else TRUTH_VALUES.get(cell.lower())


def is_number(cell: Cell) -> bool:
    """With either decimal mark."""
    return not isinstance(cell, str) or bool(_marks(cell)) or cell.lower() in TRUTH_VALUES


def is_text(cell: Cell) -> bool:
    return not is_number(cell) and str(cell).lower() not in MISSING


def proven_marks(cells: Iterable[Cell]) -> dict[Decimal, str]:
    """Each decimal mark that some cell needs, with that cell. 1,234 needs neither."""
    proofs: dict[Decimal, str] = {}
    for cell in _punctuated(cells):
        if len(marks := _marks(cell)) == 1:
            proofs.setdefault(marks[0], cell)
    return proofs


def first_ambiguous(cells: Iterable[Cell], among: str) -> str | None:
    """A cell, with one of these marks, whose value depends on which is the decimal mark."""
    doubtful = (cell for cell in _punctuated(cells) if len(_marks(cell)) == 2)
    return next((cell for cell in doubtful if any(mark in cell for mark in among)), None)


def _punctuated(cells: Iterable[Cell]) -> Iterable[str]:
    return (cell for cell in cells if isinstance(cell, str) and ("." in cell or "," in cell))


def _marks(cell: str) -> list[Decimal]:
    return [mark for mark, spelling in _SPELLINGS.items() if spelling.fullmatch(cell)]
