"""A file's cells, and the numbers that they spell."""

import re
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Literal, NamedTuple, TypeAlias, get_args

import numpy as np
import pandas as pd
import pyarrow as pa

from simstudy.core.arrays import Matrix, Vector
from simstudy.core.errors import InputError

Mark: TypeAlias = Literal[".", ","]  # a decimal mark

TEXT = pd.ArrowDtype(pa.string())
MISSING = frozenset({"", ".", "-", "na", "n/a", "#n/a", "<na>", "nan", "null", "none"})
THOUSANDS = {".": "[,'’ \u00a0\u2009\u202f]", ",": "[.'’ \u00a0\u2009\u202f]"}  # by decimal mark
SPELLINGS = {
    mark: rf"[-−+]?(?:(?:[0-9]+|[1-9][0-9]{{0,2}}(?:{thousands}[0-9]{{3}})+)(?:[{mark}][0-9]*)?"
    rf"|[{mark}][0-9]+)(?:[eE][-−+]?[0-9]+)?"
    for mark, thousands in THOUSANDS.items()
}
is_number = re.compile("|".join([*SPELLINGS.values(), "(?i:true|false)"])).fullmatch


class Contents(NamedTuple):
    """What a file holds."""

    cells: pd.DataFrame  # by line, with nulls past the end of a short row
    mark: Mark | None = None  # the decimal mark, if the layout leaves no choice
    separator: str | None = None
    quoted: bool = False  # whether each line begins with a quotation mark


def as_cell(value: object) -> str | float | Decimal:
    """Return a stored number as it is, and all else as text, so that a date is refused."""
    if pd.isna(value) is True:
        return ""
    return value if isinstance(value, int | float | Decimal) else str(value).strip()


def to_matrix(table: pd.DataFrame, mark: Mark, missing_values: Sequence[str]) -> Matrix:
    """Return the table's numbers, with NaN for a missing value and infinity for other text."""
    numbers, is_text, text = _sort(table)
    numbers[is_text] = _parse(text, mark, missing_values)
    codes = _parse(pd.Series(missing_values, dtype=TEXT).str.replace(mark, "."), ".", ())
    codes = codes[np.abs(codes) < np.finfo(np.float32).max]
    for code in *codes, *codes.astype(np.float32):  # Stata stores single precision
        numbers[numbers == code] = np.nan
    return numbers.reshape(table.shape, order="F")


def decimal_mark(chosen: pd.DataFrame, table: pd.DataFrame, separator: str | None) -> Mark:
    """Return the mark that the chosen columns need, or else the table's other numbers."""
    doubts = []
    for part in chosen[:20], chosen, None:  # the first rows nearly always settle it
        text = _sort(_without_text(table) if part is None else part)[2]
        text = text[text.str.contains(".", regex=False) | text.str.contains(",", regex=False)]
        point, comma = (text.str.fullmatch(spelling) for spelling in SPELLINGS.values())
        needs_point = point[point != comma]
        if needs_point.nunique() == 1 or (len(needs_point) and part is not None):
            return "." if needs_point.iloc[0] else ","
        # Where commas separate the values, a point is a decimal point.
        doubts += [*text[point & comma & (text.str.contains(",") | (separator != ","))][:1]]
        if part is chosen and not doubts:
            return "."
    raise InputError(
        f"the mark in {doubts[0]!r} (line {chosen.eq(doubts[0]).any(axis=1).idxmax()}) may stand"
        " for decimals or for thousands. Set dgp.x.decimal to the file's decimal mark, '.' or ','."
    )


def _without_text(table: pd.DataFrame) -> pd.DataFrame:
    """Return the columns of numbers. In a column of text, 1,2 may be a list."""
    point, comma = (np.isinf(to_matrix(table, mark, ())) for mark in get_args(Mark))
    return table.loc[:, ~(point & comma).any(axis=0)]


def _sort(table: pd.DataFrame) -> tuple[Vector, Vector, pd.Series]:
    """Return the stored numbers, where text stands among them, and that text, column by column."""
    if table.size and (table.dtypes == TEXT).all():
        chunks = [part for _, c in table.items() for part in c.array.__arrow_array__().chunks]
        text = pd.Series(pa.chunked_array(chunks), dtype=TEXT)
        return np.empty(table.size), np.ones(table.size, bool), text
    if all(dtype.kind in "biuf" for dtype in table.dtypes):
        numbers = table.to_numpy(float, na_value=np.nan).flatten("F")
        return numbers, np.zeros(table.size, bool), pd.Series(dtype=TEXT)
    cells = np.frompyfunc(as_cell, 1, 1)(table.astype(object).to_numpy().ravel("F"))
    is_text = np.array([isinstance(cell, str) for cell in cells], bool)
    return np.where(is_text, 0, cells).astype(float), is_text, pd.Series(cells[is_text], dtype=TEXT)


def _parse(text: pd.Series, mark: Mark, missing_values: Sequence[str]) -> Vector:
    with suppress(pa.ArrowInvalid):  # most files hold plain numbers alone
        if mark == "." or not text.str.contains(".", regex=False).any():
            return _floats(text if mark == "." else text.str.replace(",", "."))
    positions, distinct = text.factorize()
    words = pd.Series(distinct).str.lower().replace({"true": "1", "false": "0"})
    numbers = np.where(words.isin([*MISSING, *missing_values]), np.nan, np.inf)
    spelled = words.str.fullmatch(SPELLINGS[mark]).to_numpy(bool)
    digits = words[spelled].str.replace(THOUSANDS[mark], "", regex=True)
    numbers[spelled] = _floats(digits.str.replace(",", ".").str.replace("−", "-"))
    return np.asarray(numbers[positions])


def _floats(text: pd.Series) -> Vector:
    return np.array(pa.array(text).cast(pa.float64()))
