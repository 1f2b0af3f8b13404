"""The one reader of users' data files: delimited text, spreadsheets, Stata and Parquet."""

import unicodedata
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Literal, NamedTuple

import charset_normalizer
import numpy as np
import pandas as pd

from simstudy.core.arrays import LARGEST, Vector
from simstudy.core.errors import InputError, suggest
from simstudy.dgp.cells import Decimal, as_cell, first_ambiguous, is_number, proven_marks, value_of
from simstudy.dgp.layout import Grid, Row, grid, text_grid

MOST_BYTES = 100_000_000
MOST_UNPACKED_BYTES = 10 * MOST_BYTES  # of a spreadsheet, which is compressed XML
MOST_PARQUET_CELLS = 25_000_000
SPREADSHEETS = ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"
ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # by preference: digits say too little to guess from
TYPED = ".dta", ".parquet", ".pq"


class Source(NamedTuple):
    """A file as it stands on disk, so that what is cached goes stale when the file changes."""

    path: Path
    size: int
    changed: int

    @classmethod
    def at(cls, path: str | Path) -> "Source":
        file = Path(path).expanduser().resolve()
        if not file.is_file():
            raise InputError(f"There is no data file at {file}: check the path.")
        status = file.stat()
        return cls(file, status.st_size, status.st_ctime_ns + status.st_mtime_ns)


def read_table(
    path: str | Path,
    columns: Sequence[str | int] | None = None,
    *,
    sheet: str | int | None = None,
    header: bool | None = None,
    decimal: Decimal | None = None,
    missing: Literal["refuse", "drop"] = "refuse",
) -> pd.DataFrame:
    """The chosen columns, or all of them, as finite floats.

    Columns and sheets go by name, in any letter case, or by position from 1. Without a header the
    columns are named "1", "2", … `header` and `decimal` are needed only where the file is
    ambiguous, and the error then says so.
    """
    source = Source.at(path)
    with _naming(path):
        table = _grid(source, sheet, header, decimal)
        names = _names(table)
        chosen = _chosen(names, columns, named=table.names is not None)
        mark = decimal or _decimal_mark(table, chosen)
        numbers = np.column_stack([_numbers(table, j, names[j], mark, missing) for j in chosen])
        numbers = numbers[~np.isnan(numbers).any(axis=1)]
        if len(numbers) < 2:
            raise InputError("it has fewer than two complete rows.")
    return pd.DataFrame(numbers, columns=[names[j] for j in chosen])


def column_names(path: str | Path) -> list[str]:
    """The names that `read_table` knows the columns by, those of text columns included."""
    source = Source.at(path)
    with _naming(path):
        return _names(_grid(source, None, None, None))


def _names(table: Grid) -> list[str]:
    return list(table.names or (str(j + 1) for j in range(len(table.columns))))


@contextmanager
def _naming(path: str | Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"Cannot use {path}: {error}") from None


@lru_cache(maxsize=8)
def _grid(
    source: Source, sheet: str | int | None, header: bool | None, decimal: Decimal | None
) -> Grid:
    path, suffix = source.path, source.path.suffix.lower()
    _check_size(source.size, MOST_BYTES, "bytes")
    if sheet is not None and suffix not in SPREADSHEETS:
        raise InputError("it is not a spreadsheet, so leave out sheet.")
    if header is False and suffix in TYPED:
        raise InputError("it names its columns itself, so leave out header.")
    try:
        if suffix in SPREADSHEETS:
            return grid(_sheet_rows(path, sheet), header)
        if suffix in TYPED:
            return _typed_grid(path)
        readings = charset_normalizer.from_bytes(
            path.read_bytes(), cp_isolation=ENCODINGS, threshold=1
        )
    except InputError:
        raise
    except Exception as error:  # each library has errors of its own for a damaged file
        raise InputError(f"it does not open as a {suffix or 'text'} file ({error}).") from None
    if not readings:
        kinds = ", ".join((*SPREADSHEETS, *TYPED))
        raise InputError(f"it is not UTF-8 text, and its name does not end in {kinds}.")
    text = min(readings, key=lambda reading: ENCODINGS.index(reading.encoding))
    return text_grid(str(text), header, decimal)


def _check_size(size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise InputError(
            f"it has {size:,} {unit}, and the limit is {limit:,}. Save only what the study needs."
        )


def _sheet_rows(path: Path, sheet: str | int | None) -> list[Row]:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(part.file_size for part in archive.infolist())
        _check_size(unpacked, MOST_UNPACKED_BYTES, "bytes unpacked")
    with pd.ExcelFile(path, engine="calamine") as book:
        names = book.sheet_names
        if sheet is not None:
            names = [names[_position(sheet, names, "sheet")]]
        frames = pd.read_excel(book, names, header=None, dtype=object, na_filter=False)
    filled = [
        name for name in names if any(map(is_number, map(as_cell, frames[name].to_numpy().flat)))
    ]
    if len(filled) > 1:
        listed = ", ".join(map(repr, filled))
        raise InputError(f"it has numbers in several sheets ({listed}): choose with dgp.x.sheet.")
    values = frames[filled[0]].to_numpy() if filled else []
    rows = (Row(line, [*map(as_cell, cells)]) for line, cells in enumerate(values, 1))
    return [row for row in rows if row.reach]


def _typed_grid(path: Path) -> Grid:
    if path.suffix.lower() == ".dta":
        frame = pd.read_stata(path, convert_categoricals=False)
    else:
        from pyarrow.parquet import read_metadata

        size = read_metadata(path)
        _check_size(size.num_rows * size.num_columns, MOST_PARQUET_CELLS, "cells")
        frame = pd.read_parquet(path)
    columns = [
        column.to_numpy(float, na_value=np.nan)
        if column.dtype.kind in "biuf"
        else [as_cell(value) for value in column.astype(object).where(column.notna(), None)]
        for _, column in frame.items()
    ]
    return Grid([str(name).strip() for name in frame.columns], columns, range(1, len(frame) + 1))


def _plain(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def _position(wanted: str | int, names: list[str], kind: str) -> int:
    if isinstance(wanted, int):
        if 1 <= wanted <= len(names):
            return wanted - 1
        raise InputError(
            f"it has no {kind} {wanted}: positions run from 1 to {len(names)}."
            " Put a name that is a number in quotes."
        )
    found = [j for j, name in enumerate(names) if name == wanted]
    found = found or [j for j, name in enumerate(names) if _plain(name) == _plain(wanted)]
    if not found:
        raise InputError(f"it has no {kind} {wanted!r}. {suggest(wanted, filter(None, names))}")
    if len(found) > 1:
        raise InputError(f"it has {len(found)} {kind}s named {wanted!r}: choose by position.")
    return found[0]


def _chosen(names: list[str], columns: Sequence[str | int] | None, named: bool) -> list[int]:
    if columns is None:
        if "" in names:
            raise InputError(
                f"column {names.index('') + 1} has no name, and may be row numbers."
                " Name it, or choose the others with columns."
            )
        return list(range(len(names)))
    if not named and (words := [c for c in columns if isinstance(c, str) and c not in names]):
        raise InputError(f"it has no header, so choose {words[0]!r} by its position, from 1.")
    chosen = [_position(column, names, "column") for column in columns]
    if not chosen or len(set(chosen)) < len(chosen):
        raise InputError("columns must list at least one column, and each only once.")
    return chosen


def _decimal_mark(table: Grid, chosen: list[int]) -> Decimal:
    """The mark that the chosen columns prove, or failing that the rest of the file."""
    texts = {j: cells for j, cells in enumerate(table.columns) if not isinstance(cells, np.ndarray)}
    cells = [cell for j in chosen for cell in texts.get(j, ())]
    proofs = proven_marks(cells)
    if len(proofs) > 1:
        raise InputError(
            f"it mixes decimal marks, as in {proofs['.']!r} and {proofs[',']!r}: use one of them."
        )
    if proofs:
        return next(iter(proofs))
    # Where commas separate the values, a point is a decimal point.
    if doubtful := first_ambiguous(cells, "," if table.separator == "," else ".,"):
        if len(proofs := proven_marks(chain.from_iterable(texts.values()))) == 1:
            return next(iter(proofs))
        line = next(
            table.lines[texts[j].index(doubtful)] for j in chosen if doubtful in texts.get(j, ())
        )
        raise InputError(
            f"the mark in {doubtful!r} (line {line}) may stand for decimals or for thousands."
            " Set dgp.x.decimal to the file's decimal mark, '.' or ','."
        )
    return "."


def _numbers(table: Grid, j: int, name: str, decimal: Decimal, missing: str) -> Vector:
    """Column j, with NaN for the missing values that are to be dropped."""
    cells = table.columns[j]
    if isinstance(cells, np.ndarray):
        numbers = cells
    else:
        values = {cell: value_of(cell, decimal) for cell in set(cells)}
        numbers = np.array([np.inf if (v := values[cell]) is None else v for cell in cells])
    if (unusable := np.abs(numbers) >= LARGEST).any():
        row = unusable.argmax()
        raise InputError(
            f"column {name!r} holds {str(cells[row])[:40]!r} in line {table.lines[row]}, which is"
            " not a usable number. Recode it, or choose other columns with dgp.x.columns."
        )
    if missing == "refuse" and (gaps := np.isnan(numbers)).any():
        raise InputError(
            f"column {name!r} lacks {gaps.sum()} value(s), the first in line"
            f" {table.lines[gaps.argmax()]}. Fill them in, or set dgp.x.missing=drop."
        )
    return numbers
