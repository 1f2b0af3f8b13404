"""Splitting delimited text into cells."""

import csv
import io
import re
from itertools import islice
from statistics import mode
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.csv import ConvertOptions, ParseOptions, ReadOptions, read_csv

from simstudy.core.errors import InputError
from simstudy.dgp.cells import TEXT, Contents, Mark, is_number


def split(text: str, decimal: Mark | None) -> Contents:
    """Return the cells of the text."""
    text = io.StringIO(text, newline=None).read() if "\r" in text else text
    text = text[5:] if text.startswith("sep=") else text  # Excel's own first line
    sample = [line[0] for line in islice(re.finditer(r"\S.*", text), 60)]
    separator = _separator([line[:300] for line in sample], decimal)
    rows = [_row(line, separator) for line in sample]
    width = mode([len(row) for row in rows for cell in row[:50] if is_number(cell)] or [1])
    ragged = {}  # titles, notes and mistakes, by position

    def set_aside(row: Any) -> str:
        cells = _row(row.text, separator)
        ragged[row.number] = cells[:width] + ["".join(cells[width:])] * (len(cells) > width)
        return "skip"

    # Unlike pandas' own parser, Arrow's tells a short row from one that ends in empty cells.
    data, names = (_tidy(text, separator) or "\n").encode(), [str(j) for j in range(width)]
    table = read_csv(
        pa.BufferReader(data),
        ReadOptions(use_threads=False, block_size=len(data), column_names=names),
        ParseOptions(delimiter=separator, ignore_empty_lines=False, invalid_row_handler=set_aside),
        ConvertOptions(check_utf8=False, column_types=dict.fromkeys(names, pa.string())),
    )
    cells = pd.DataFrame(dict(enumerate(map(pc.utf8_trim_whitespace, table))), dtype=TEXT)
    cells.index = pd.RangeIndex(1, len(cells) + len(ragged) + 1).difference(list(ragged))
    if ragged:
        longest = max(map(len, ragged.values()))
        padded = [row + [None] * (longest - len(row)) for row in ragged.values()]
        cells = pd.concat([cells, pd.DataFrame(padded, list(ragged), dtype=TEXT)]).sort_index()
    if '"' in text and data.count(b"\n", 0, -1) >= len(cells):  # some quoted cells hold line breaks
        breaks = cells.apply(lambda column: column.str.count("\n")).sum(axis=1).astype(int)
        cells.index += (breaks.cumsum() - breaks).to_numpy()
        for line, row in cells[breaks.to_numpy() > 0].fillna("").iterrows():
            if any(s.count(separator) >= width - 1 for c in row for s in c.split("\n")[1:]):
                raise InputError(f"line {line} runs on over whole rows. Check its quotation marks.")
    mark: Mark | None = "." if separator == "," and '"' not in text else None
    return Contents(cells, mark, separator, quoted=all(line[0] == '"' for line in sample))


def _tidy(text: str, separator: str) -> str:
    """Remove the spaces that would pass for cells, or hide an opening quotation mark."""
    if separator != " ":
        return re.sub(f'[{separator}] +"', separator + '"', text) if '"' in text else text
    text = text.replace("\t", " ")
    while "  " in text:
        text = text.replace("  ", " ")
    return text.replace("\n ", "\n").replace(" \n", "\n").strip(" ")


def _row(line: str, separator: str) -> list[str]:
    return [
        cell.strip() for cell in next(csv.reader([_tidy(line, separator)], delimiter=separator))
    ]


def _separator(sample: list[str], decimal: Mark | None) -> str:
    """Return the separator that gives a header of several names, then most digits in numbers."""

    def merit(separator: str) -> tuple[bool, int, bool, bool]:
        rows = [_row(line, separator) for line in sample]
        numbers = ["".join(filter(is_number, row)) for row in rows]
        width = mode([len(row) for row, found in zip(rows, numbers, strict=True) if found] or [0])
        named = any(len(row) >= width > 0 and not any(map(is_number, row)) for row in rows[:20])
        digits = sum(map(str.isdigit, "".join(numbers)))
        return named and width > 1, digits, named, (width > 1) != (separator == decimal)

    tabbed = sum("\t" in line for line in sample) > len(sample) / 2  # so spaces lie within cells
    merits = {separator: merit(separator) for separator in "\t;|," + " " * (not tabbed)}
    best = max(merits, key=merits.__getitem__)
    if best == "," and decimal is None and merits[","][1] and merits[","][:3] == merits[";"][:3]:
        raise InputError(
            "its commas may separate two columns or mark decimals in one. Add a header, or set"
            " dgp.x.decimal to '.' for two columns or to ',' for one."
        )
    return best
