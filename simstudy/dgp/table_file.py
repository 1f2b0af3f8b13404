"""The one reader of users' data files: delimited text, spreadsheets, Stata and Parquet."""

import bz2
import gzip
import io
import zipfile
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

import charset_normalizer
import numpy as np
import pandas as pd
from pyarrow.parquet import read_metadata

from simstudy.core.arrays import LARGEST, Matrix
from simstudy.core.errors import InputError, suggest
from simstudy.dgp.cells import Contents, Mark, as_cell, decimal_mark, is_number, to_matrix
from simstudy.dgp.delimited import split
from simstudy.dgp.layout import TableFinder, plain

MOST_BYTES, MOST_SHEET_BYTES, MOST_PARQUET_CELLS = 100_000_000, 1_000_000_000, 25_000_000
COMPRESSED: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open}
SPREADSHEETS = ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"
TYPED = ".dta", ".parquet", ".pq"


def read_table(
    path: str | Path,
    columns: Sequence[str | int] | None = None,
    *,
    sheet: str | int | None = None,
    header: bool | None = None,
    decimal: Mark | None = None,
    missing: Literal["refuse", "drop"] = "refuse",
    missing_values: Sequence[str | float] = (),
) -> pd.DataFrame:
    """Return the chosen columns, or all of them, as finite floats. `DataFile` has the options."""
    wanted = [column for column in columns or () if isinstance(column, str)]
    codes, stamp = [str(code).strip().lower() for code in missing_values], file_stamp(path)
    try:
        cells, mark, separator, quoted = _open(stamp, sheet, decimal)
        typed = _suffix(stamp[0]) in TYPED
        if typed and header is False:
            raise InputError("it names its columns itself, so leave out header.")
        if typed:  # a saved index is a column only for those who ask for it
            index = cells.index.to_frame().rename(columns=str).reset_index(drop=True)
            index = index.loc[:, [plain(n) in map(plain, wanted) and n not in cells for n in index]]
            table = pd.concat([cells.reset_index(drop=True), index], axis=1).rename(lambda i: i + 1)
        else:
            table = TableFinder(cells, codes, quoted).table(header, wanted)
        chosen = table.iloc[:, _chosen(list(table.columns), columns)]
        mark = decimal or mark or decimal_mark(chosen, table, separator)
        X = to_matrix(chosen, mark, codes)
        if (unusable := np.abs(X) >= LARGEST).any():
            name, line, cell = _first(unusable, chosen)
            raise InputError(
                f"column {name!r} holds {cell!r} in line {line}, which is no usable number with"
                f" the decimal mark {mark!r}. Recode it, list it in dgp.x.missing_values, or choose"
                " other columns with dgp.x.columns."
            )
        if (gaps := np.isnan(X)).any() and missing == "refuse":
            name, line, _ = _first(gaps, chosen)
            raise InputError(
                f"column {name!r} lacks {gaps.sum(axis=0)[gaps.any(axis=0)][0]} value(s), the first"
                f" in line {line}. Fill them in, or set dgp.x.missing=drop."
            )
        if len(X := X[~gaps.any(axis=1)] if gaps.any() else X) < 2:
            raise InputError("it has fewer than two complete rows.")
    except InputError as error:
        raise InputError(f"Cannot use {path}: {error}") from None
    return pd.DataFrame(X, columns=chosen.columns, copy=False)


def file_stamp(path: str | Path) -> tuple[Path, int, int]:
    """Return the file with its size and time, so that what is cached goes stale with it."""
    if not (file := Path(path).expanduser().resolve()).is_file():
        raise InputError(f"There is no data file at {file}: check the path.")
    status = file.stat()
    return file, status.st_size, status.st_ctime_ns + status.st_mtime_ns


@lru_cache(maxsize=8)
def _open(stamp: tuple[Path, int, int], sheet: str | int | None, decimal: Mark | None) -> Contents:
    path, suffix = stamp[0], _suffix(stamp[0])
    if sheet is not None and suffix not in SPREADSHEETS:
        raise InputError("it is not a spreadsheet, so leave out sheet.")
    try:
        with COMPRESSED.get(path.suffix.lower(), open)(path, "rb") as file:
            data = file.read(MOST_BYTES + 1)
        _check_size(len(data), MOST_BYTES, "bytes")
        if suffix in SPREADSHEETS:
            return Contents(_sheet(io.BytesIO(data), sheet))
        if suffix in TYPED:
            frame = _stata(data) if suffix == ".dta" else _parquet(io.BytesIO(data))
            return Contents(frame.rename(columns=lambda name: str(name).strip()))
        # Digits say too little to guess from, so nothing is sampled: valid UTF-8 is UTF-8.
        text = charset_normalizer.from_bytes(
            data, steps=1, chunk_size=1, cp_isolation=["utf_8", "utf_16", "cp1252"]
        ).best()
        if text is None:
            kinds = ", ".join((*SPREADSHEETS, *TYPED))
            raise InputError(f"it is not UTF-8 text, and its name does not end in {kinds}.")
        return split(str(text), decimal)
    except InputError:
        raise
    except Exception as error:  # each library has errors of its own for a damaged file
        raise InputError(f"it does not open as a {path.suffix or 'text'} file ({error}).") from None


def _suffix(path: Path) -> str:
    return Path(path.stem if path.suffix.lower() in COMPRESSED else path).suffix.lower()


def _check_size(size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise InputError(f"the limit is {limit:,} {unit}. Save only what the study needs.")


def _sheet(file: io.BytesIO, sheet: str | int | None) -> pd.DataFrame:
    if zipfile.is_zipfile(file):
        parts = zipfile.ZipFile(file).infolist()
        _check_size(sum(part.file_size for part in parts), MOST_SHEET_BYTES, "bytes unpacked")
    with pd.ExcelFile(file, engine="calamine") as book:
        names = book.sheet_names
        names = names if sheet is None else [names[_position(sheet, names, "sheet")]]
        sheets = pd.read_excel(book, names, header=None, dtype=object, na_filter=False)
    filled = [n for n in names if any(is_number(str(c)) for c in sheets[n].to_numpy().flat)]
    if len(filled) > 1:
        listed = ", ".join(map(repr, filled))
        raise InputError(f"it has numbers in several sheets ({listed}): choose with dgp.x.sheet.")
    cells = sheets[(filled or names)[0]]
    return pd.DataFrame(
        np.frompyfunc(as_cell, 1, 1)(cells.to_numpy()), cells.index + 1, dtype=object
    )


def _stata(data: bytes) -> pd.DataFrame:
    stored, dated = (
        pd.read_stata(io.BytesIO(data), convert_categoricals=False, convert_dates=convert)
        for convert in (False, True)
    )
    dates = dated.select_dtypes("datetime").items()  # of which only a year is stored as it reads
    return stored.assign(**{n: day for n, day in dates if (day.dt.year - stored[n]).any()})


def _parquet(file: io.BytesIO) -> pd.DataFrame:
    size = read_metadata(file)
    _check_size(size.num_rows * size.num_columns, MOST_PARQUET_CELLS, "cells")
    return pd.read_parquet(file)


def _position(wanted: str | int, names: list[str], kind: str) -> int:
    if isinstance(wanted, int):
        if 1 <= wanted <= len(names):
            return wanted - 1
        raise InputError(
            f"it has no {kind} {wanted}: positions run from 1 to {len(names)}."
            " Put a name that is a number in quotes."
        )
    found = [j for j, name in enumerate(names) if name == wanted]
    found = found or [j for j, name in enumerate(names) if plain(name) == plain(wanted)]
    if not found:
        raise InputError(f"it has no {kind} {wanted!r}. {suggest(wanted, filter(None, names))}")
    if len(found) > 1:
        raise InputError(f"it has {len(found)} {kind}s named {wanted!r}: choose by position.")
    return found[0]


def _chosen(names: list[str], columns: Sequence[str | int] | None) -> list[int]:
    if columns is None and "" in names:
        raise InputError(
            f"column {names.index('') + 1} has no name, and may be row numbers."
            " Name it, or choose the others with columns."
        )
    columns = range(1, len(names) + 1) if columns is None else columns
    chosen = [_position(column, names, "column") for column in columns]
    if not chosen or len(set(chosen)) < len(chosen):
        raise InputError("columns must list at least one column, and each only once.")
    return chosen


def _first(where: Matrix, table: pd.DataFrame) -> tuple[str, int, str]:
    j, i = np.argwhere(where.T)[0]
    return table.columns[j], table.index[i], str(table.iat[i, j])[:40]
