"""Finding the table among a file's cells: its header, and the titles and notes around it."""

import re
from collections.abc import Sequence
from unicodedata import normalize

import numpy as np
import pandas as pd

from simstudy.core.errors import InputError
from simstudy.dgp.cells import MISSING, is_number

NOTE = re.compile(r"[#*]+ |(sources?|notes?) ?:", re.IGNORECASE)
NO_UNIT = re.compile(r"^\W?\d|^\.|\?|^n\.a|know|miss|refus", re.IGNORECASE)  # but a spoilt value
SUMMARY = re.compile(r"(grand )?(totals?|sum|mean|average):?", re.IGNORECASE)


def plain(name: str) -> str:
    """Return a name without what a reader overlooks: case, spacing and the coding of accents."""
    return " ".join(normalize("NFKC", name).removeprefix("# ").casefold().split())


class TableFinder:
    """What each of a file's first and last rows looks like: a title, a header, data or a note."""

    def __init__(self, cells: pd.DataFrame, missing_values: Sequence[str], quoted: bool) -> None:
        self.quoted = quoted
        filled = cells.ne("").to_numpy(bool, na_value=False)
        if (kept := filled.any(axis=1)).sum() < 2:
            raise InputError("it has no table of two or more rows.")
        self.cells, self.filled = cells[kept], filled[kept]
        self.lengths = self.cells.notna().to_numpy().sum(axis=1)
        self.reaches = filled.shape[1] - self.filled[:, ::-1].argmax(axis=1)  # to the last filled
        rows = np.r_[: kept.sum()] if kept.sum() <= 100 else np.r_[:80, -20:0]
        self.width = np.quantile(self.reaches[rows][len(rows) // 3 :], 0.7, method="higher")
        self.text = self.cells.iloc[rows].to_numpy(object, na_value="").astype("T").astype(object)
        self.first = self.text[range(len(rows)), self.filled[rows].argmax(axis=1)]
        number = np.frompyfunc(is_number, 1, 1)(self.text[:, :50]).astype(bool)
        word = ~number & ~np.isin(
            np.frompyfunc(str.lower, 1, 1)(self.text[:, :50]), [*MISSING, *missing_values]
        )
        numeric = number.sum(axis=0) >= word[number.any(axis=1)].sum(axis=0).clip(1)
        # The cells of each row that stand in columns of numbers:
        self.numbers = [row[:50][j] for row, j in zip(self.text, number & numeric, strict=True)]
        self.words = [row[:50][j] for row, j in zip(self.text, word & numeric, strict=True)]
        self.title = (self.reaches[rows] < self.width) & [not is_number(c) for c in self.first]
        self.could_be_data = (self.lengths[rows] >= self.width) & ~(word & numeric).any(axis=1)

    def table(self, header: bool | None, wanted: Sequence[str]) -> pd.DataFrame:
        """Return the data, under their names. Without a header the names are "1", "2", …"""
        top = None if header is False else self.header(header, wanted)
        if top is None:
            skip, start = 0, int((self.could_be_data | ~self.title).argmax())
            names = [""] * self.reaches[start:][:80].max()
        else:
            skip, start = self.has_row_names(top), top + 1 + self.holds_units(top + 1)
            above = self.text[top:start, : self.reaches[top:start].max()].T
            names = [next(filter(None, name), "").removeprefix("# ") for name in above]
        end, names = self.end(start), [""] * skip + [" ".join(name.split()) for name in names]
        lengths, width = self.lengths[start:end], len(names)
        longest = max(self.lengths[top or 0], np.median(self.lengths[start - 1 :]))
        wrong = (self.reaches[start:end] > width) | (lengths < width) | (lengths > longest)
        if wrong.any():
            raise InputError(
                f"line {self.cells.index[start + wrong.argmax()]} has {lengths[wrong][0]} cell(s),"
                f" not {width}. Look for a missing value or name, or a separator inside a value."
            )
        used = [j for j in range(skip, width) if names[j] or self.filled[start:end, j].any()]
        names = [str(k) if top is None else names[j] for k, j in enumerate(used, 1)]
        return self.cells.iloc[start:end, used].set_axis(names, axis=1)

    def header(self, header: bool | None, wanted: Sequence[str]) -> int | None:
        """Return the row that holds the wanted names, or else the fullest above the numbers."""
        names = {plain(n) for n in wanted if not (n.isdecimal() and int(n) <= self.width)}
        first = int((~self.title & [len(found) > 0 for found in self.numbers]).argmax())
        if rows := [i for i in range(first + 1) if names and names <= {*map(plain, self.text[i])}]:
            return max(rows, key=self.distinct)
        # Numbered columns, and years, are the names that look like data.
        values = pd.to_numeric(self.numbers[first], errors="coerce")
        years = len(values) > 1 and all(1800 < value < 2200 and value % 1 == 0 for value in values)
        counts_up = all(step == 1 or (years and step > 0) for step in np.diff(values))
        fewest = len(values) if years and counts_up else 1  # or the row is a caption over the years
        rows = [i for i in range(first) if not self.title[i] or self.has_row_names(i)]
        if rows := [i for i in rows if len({*self.words[i]}) >= fewest]:
            return max(rows, key=self.distinct)
        if header or not any(map(len, self.numbers)):
            return first
        if first or len(self.words[first]) or (counts_up and len(values) != 1):
            raise InputError(
                f"line {self.cells.index[first]} could be column names or data, since no line above"
                " it names every column: set dgp.x.header=true or false."
            )
        return None

    def distinct(self, i: int) -> int:
        return len({*self.text[i, 1:]} - {""})

    def holds_units(self, i: int) -> bool:
        """Tell whether row i goes on with the header. One word alone may be a missing value."""
        if i == len(self.text) or len(self.numbers[i]):
            return False
        words = {word for word in self.words[i] if not NO_UNIT.search(word)}
        return len(words) > 1 or any(word[0] in "([" for word in words)

    def has_row_names(self, top: int) -> bool:
        """Tell whether this header is one short because, as in R, each row starts with its name."""
        labels = self.text[top + 1 :, 0]
        counted = list(labels[:50]) == [str(i + 1) for i in range(len(labels[:50]))]
        named = self.quoted or counted or not any(map(is_number, labels))
        short = self.reaches[top] == self.lengths[top] == self.width - 1
        return bool(short and named and len({*labels}) == len(labels))

    def end(self, start: int) -> int:
        """Return the row where the notes begin. A lone label such as New York may be data."""
        end, lines = 0, self.cells.index
        for i in range(-1, start - len(self.text), -1):
            lone = self.filled[i].sum() == 1 and self.title[i] and " " in self.first[i]
            if not (lone or NOTE.match(self.first[i])):
                break
            if (
                NOTE.match(self.first[i])
                or not self.could_be_data[i]
                or lines[i] > lines[i - 1] + 1
            ):
                end = i
        if SUMMARY.fullmatch(self.first[end - 1]):
            raise InputError(f"line {lines[end - 1]} is a summary, not data: delete it.")
        return len(lines) + end
