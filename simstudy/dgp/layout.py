"""Finding the table among a file's rows: its separator, its header, and what lies around it."""

import csv
import io
import re
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import NamedTuple

from simstudy.core.errors import InputError
from simstudy.dgp.cells import Cell, Decimal, is_number, is_text, value_of

SEPARATORS = "\t;|, "  # in order of preference; the space stands for any run of white space
SAMPLE = 200  # the rows that decide the layout
SUMMARY = re.compile(r"(grand )?(totals?|sum|mean|average):?", re.IGNORECASE)


class Row(NamedTuple):
    line: int  # as an editor or a spreadsheet counts
    cells: Sequence[Cell]

    @property
    def filled(self) -> list[Cell]:
        return [cell for cell in self.cells if cell != ""]

    @property
    def reach(self) -> int:
        """The number of cells up to the last that is filled."""
        end = len(self.cells)
        while end and self.cells[end - 1] == "":
            end -= 1
        return end


@dataclass(frozen=True, eq=False)
class Grid:
    names: list[str] | None  # None without a header
    columns: list[Sequence[Cell]]
    lines: Sequence[int]
    separator: str | None = None


def text_grid(text: str, header: bool | None, decimal: Decimal | None) -> Grid:
    if hint := re.match(r'"?sep=(.)"?(?=[\r\n])', text):  # Excel's own first line
        text, separator = text[hint.end() :], hint[1]
    else:
        separator = _separator(text, decimal)
    try:
        return grid(list(_rows(text, separator, strict=True)), header, separator)
    except csv.Error as error:
        raise InputError(f"{error}. Check its quotation marks.") from None


def grid(rows: list[Row], header: bool | None, separator: str | None = None) -> Grid:
    """The table in these rows, none of which is empty."""
    start, end = _start(rows), len(rows)
    while end > start + 1 and rows[start].reach > 1 and _is_note(rows[end - 1]):
        end -= 1
    titles, rows = rows[:start], rows[start:end]
    if len(rows) < 2:
        raise InputError("it has no table of two or more rows.")
    if header is None:
        header = _has_header(rows)
        if titles and not header:
            raise InputError(
                f"line {titles[-1].line} fills {len(titles[-1].filled)} cell(s), but the rows below"
                f" have {rows[0].reach}. Name every column there, or set dgp.x.header=false if"
                " it is a title."
            )
    first, body = rows[0], rows[header:]
    width = first.reach if header else max(row.reach for row in body[:SAMPLE])
    longest = max(len(first.cells), statistics.mode(len(row.cells) for row in body))
    for row in body:
        if row.reach > width or not width <= len(row.cells) <= longest:
            found = row.reach if row.reach > width else len(row.cells)
            raise InputError(
                f"line {row.line} has {found} cell(s) where the table has {width} columns. Look for"
                " a missing value, a missing name, or a separator inside a value."
            )
    if SUMMARY.fullmatch(label := str(body[-1].filled[0])):
        raise InputError(f"line {body[-1].line} is a summary ({label!r}), not data: delete it.")
    columns = list(zip(*(row.cells[:width] for row in body), strict=True))
    names = [_name(cell) for cell in first.cells[:width]] if header else [""] * width
    used = [j for j in range(width) if names[j] or any(cell != "" for cell in columns[j])]
    return Grid(
        [names[j] for j in used] if header else None,
        [columns[j] for j in used],
        [row.line for row in body],
        separator,
    )


def _rows(text: str, separator: str, strict: bool = False) -> Iterator[Row]:
    lines: Iterator[str] = io.StringIO(text, newline=None)
    if separator == " ":
        lines = (re.sub("[ \t]+", " ", line).strip(" \n") + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    last = 0
    for cells in reader:
        first, last = last + 1, reader.line_num
        if (
            strict
            and last > first
            and any(_holds_a_row(cell, separator, len(cells)) for cell in cells)
        ):
            raise csv.Error(f"a value in line {first} runs on over whole rows")
        if any(cells := [cell.strip() for cell in cells]):
            yield Row(first, cells)


def _holds_a_row(cell: str, separator: str, width: int) -> bool:
    """As it does after a quotation mark that was never closed."""
    return any(line.count(separator) >= width - 1 for line in cell.split("\n")[1:])


def _separator(text: str, decimal: Decimal | None) -> str:
    """The one that gives a header over several columns, and then leaves the most in numbers."""

    def merit(separator: str) -> tuple[bool, int, bool, bool]:
        try:
            rows = list(islice(_rows(text, separator), SAMPLE))
        except csv.Error:
            rows = []
        if not (rows := rows[_start(rows) :]):
            return False, -1, False, False
        numbers = "".join(str(cell) for row in rows[1:] for cell in row.cells if is_number(cell))
        digits, wide = sum(map(str.isdigit, numbers)), _usual_reach(rows) > 1
        named = bool(digits) and any(map(is_text, _over_numbers(rows)))
        return named and wide, digits, named, wide != (separator == decimal)

    merits = {separator: merit(separator) for separator in SEPARATORS}
    best = max(merits, key=merits.__getitem__)
    as_good_unsplit = merits[","][1] > 0 and merits[","][:3] == merits[";"][:3]
    if best == "," and decimal is None and as_good_unsplit:
        raise InputError(
            "its commas may separate two columns or mark decimals in one. Add a header, or set"
            " dgp.x.decimal to '.' for two columns or to ',' for one."
        )
    return best


def _usual_reach(rows: list[Row]) -> int:
    sample = rows[:SAMPLE]
    return statistics.median_high(row.reach for row in sample[len(sample) // 2 :])


def _start(rows: list[Row]) -> int:
    """Titles are text that stops short of the table's last column."""
    reach = _usual_reach(rows) if rows else 0
    is_title = (row.reach < reach and is_text(row.filled[0]) for row in rows)
    return next((index for index, title in enumerate(is_title) if not title), 0)


def _is_note(row: Row) -> bool:
    first = str(row.filled[0])
    return first.startswith("# ") or (len(row.filled) == 1 and is_text(first) and " " in first)


def _over_numbers(rows: list[Row]) -> list[Cell]:
    """The cells of the first row that stand over columns of numbers."""
    found = []
    for j, cell in enumerate(rows[0].cells):
        below = [row.cells[j] for row in rows[1:SAMPLE] if j < len(row.cells)]
        if sum(map(is_number, below)) >= max(1, sum(map(is_text, below))):
            found.append(cell)
    return found


def _has_header(rows: list[Row]) -> bool:
    cells = _over_numbers(rows)
    numbers = [value_of(cell, ".") or 0 for cell in cells if is_number(cell)]
    # Numbered columns, and years, are the names that look like data.
    counts_up = len(numbers) > 1 and all(
        b == a + 1 or (1800 < a < b < 2200 and a % 1 == b % 1 == 0) for a, b in pairwise(numbers)
    )
    if counts_up or (numbers and any(map(is_text, cells))):
        raise InputError(
            f"line {rows[0].line} could be column names or data: set dgp.x.header=true or false."
        )
    return not numbers


def _name(cell: Cell) -> str:
    return " ".join(cell.removeprefix("# ").split()) if isinstance(cell, str) else f"{cell:.15g}"
