"""A table of rounded results, ready to be set in any format."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import NamedTuple

import numpy as np
import pandas as pd

from simstudy.report.labels import Label, joined
from simstudy.report.ranks import Rank

NO_MEAN = "†"


@dataclass(frozen=True)
class TableCell:
    value: str = ""  # a number or, where there is none, a word such as "skipped"
    error: str = ""
    exact: str = ""
    failures: int = 0
    warnings: int = 0
    rank: Rank | None = None
    is_number: bool = True
    has_no_mean: bool = False  # whether the exact value is infinite
    numbers: tuple[float, float] = (math.nan, math.nan)  # the value and its error, unrounded

    @classmethod
    def absent(cls, why: str = "") -> "TableCell":
        return cls(why, is_number=False)

    @property
    def remark(self) -> str:
        """What follows the number and its error."""
        marks = NO_MEAN if self.has_no_mean else ""
        marks += f" [{self.failures}]" if self.failures else ""
        return marks + (f" [{self.warnings} warned]" if self.warnings else "")

    @property
    def aside(self) -> str:
        """All that follows the number."""
        return ((f"({self.error})" if self.error else "") + self.remark).strip()


class Heading(NamedTuple):
    """One tier of a column's heading."""

    value: Label
    key: Label | None = None  # the swept key that has this value

    @property
    def in_full(self) -> Label:
        return self.value if self.key is None else self.key + " = " + self.value


@dataclass(frozen=True, repr=False)
class ResultTable:
    """A table of results, as `Results.table` returns it. A notebook shows it as HTML.

    `frame` and `mcse` hold its numbers unrounded. `to_latex`, `to_markdown` and `to_csv` give
    the text of a file.
    """

    caption: Label
    stub_heads: list[Label]  # a stub is the words that name a row
    stubs: list[list[Label]]
    heads: list[list[Heading]]  # for each column, from the top tier down
    rows: list[list[TableCell]]
    key: str = ""  # says what the numbers are
    remarks: list[Label] = field(default_factory=list)  # on the estimators
    study_notes: list[str] = field(default_factory=list)  # for the author, and not for print
    omitted: int = 0  # rows beyond the limit
    annotated: bool = True  # whether notes are printed under it
    name: str = "results"  # of its files and its LaTeX label

    @property
    def frame(self) -> pd.DataFrame:
        """The values, with the table's rows and columns."""
        return self._frame(0)

    @property
    def mcse(self) -> pd.DataFrame:
        """The Monte Carlo standard errors, laid out like `frame`."""
        return self._frame(1)

    def to_latex(self, name: str | None = None) -> str:
        """Return a LaTeX table, with the label `tab:name`."""
        from simstudy.report.latex import to_latex

        return to_latex(self, name or self.name)

    def to_markdown(self) -> str:
        """Return the table in GitHub's Markdown."""
        from simstudy.report.markdown import to_markdown

        return to_markdown(self)

    def to_csv(self) -> str:
        """Return the table with every digit, and with each error beside its value."""
        from simstudy.store.files import csv_text

        heads = [f"{head}{part}" for head in self.flat_heads for part in ("", " (mcse)")]
        body = [
            [*map(str, stub), *(number for cell in row for number in cell.numbers)]
            for stub, row in zip(self.stubs, self.rows, strict=True)
        ]
        return csv_text([[*map(str, self.stub_heads), *heads], *body])

    def _repr_html_(self) -> str:
        from simstudy.report.markup import render

        return render("notebook.html", tables=[self], results=None, incidents={})

    def __repr__(self) -> str:
        from simstudy.report.terminal import as_text

        return as_text(self)

    @property
    def flat_heads(self) -> list[Label]:
        """The columns' headings, for a format that has one line for them."""
        return [joined(tier.in_full for tier in head) for head in self.heads]

    def tiers(self) -> list[list[tuple[Label, int]]]:
        """Return the header's lines: each heading, with the number of columns that it spans."""
        paths = [
            [*(tier.in_full for tier in outer), *filter(None, [inner.key]), inner.value]
            for *outer, inner in self.heads
        ]
        depth = len(paths[0])
        upper = [
            [(path[-1], len(list(run))) for path, run in groupby(p[: line + 1] for p in paths)]
            for line in range(depth - 1)
        ]
        return [*upper, [(path[-1], 1) for path in paths]]

    def sparse_stubs(self) -> list[list[Label]]:
        """Return the stubs, with blanks where the outer ones repeat the row above."""
        sparse = []
        for above, stub in zip([[], *self.stubs], self.stubs, strict=False):
            same = [stub[: j + 1] == above[: j + 1] for j in range(len(stub) - 1)]
            sparse.append([Label()] * sum(same) + stub[sum(same) :])
        return sparse

    def cells(self) -> Iterator[TableCell]:
        return (cell for row in self.rows for cell in row)

    def signs(self) -> list[str]:
        """Return what the signs in this table mean."""
        cells = list(self.cells())
        errors = {cell.error for cell in cells}
        applies = {
            "(inf): there is no standard error, because the loss has no variance or a few draws "
            "dominate the mean.": "inf" in errors,
            "(?): too few draws succeeded to give a standard error.": "?" in errors,
            f"{NO_MEAN}: the true value is infinite, so this average never settles.": any(
                NO_MEAN in cell.remark for cell in cells
            ),
            "[n]: n draws failed, and the number describes the others.": any(
                cell.failures for cell in cells
            ),
            "[n warned]: n fits gave a warning, and are kept.": any(c.warnings for c in cells),
            f"{self.omitted:,} more rows are in summary.csv.": self.omitted > 0,
        }
        return [note for note, needed in applies.items() if needed]

    def notes(self, tied: str) -> Label:
        """Return all that a reader needs, for a format that sets ties in the style named."""
        ranks = {cell.rank for cell in self.cells()}
        notes = [self.key]
        if "best" in ranks:
            notes.append("Bold: the least risk.")
        if "tied" in ranks:
            notes.append(f"{tied}: within 1.96 paired standard errors of it.")
        return joined([*notes, *self.signs(), *self.remarks] if self.annotated else [], " ")

    def exact(self) -> "ResultTable | None":
        """Return the closed forms, in the rows and columns that have any."""
        known = np.array([[bool(cell.exact) for cell in row] for row in self.rows])
        down, across = np.flatnonzero(known.any(axis=1)), np.flatnonzero(known.any(axis=0))
        if not len(down):
            return None
        texts = [[self.rows[row][column].exact for column in across] for row in down]
        return replace(
            self,
            caption=self.caption + ": exact values",
            stubs=[self.stubs[row] for row in down],
            heads=[self.heads[column] for column in across],
            rows=[[TableCell(text, is_number=bool(text)) for text in row] for row in texts],
            key="Closed forms, to the digits of their simulated counterparts.",
            remarks=[],
            study_notes=[],
            name=f"{self.name}_exact",
        )

    def split(self, widths: Sequence[float], room: float) -> list["ResultTable"]:
        """Return as few tables as will each fit the room, with the columns shared out evenly."""
        count = len(widths)
        groups = [j for j in range(count) if not j or self.heads[j][0] != self.heads[j - 1][0]]
        for starts in groups, list(range(count)):  # a group of columns stays whole if it can
            for pieces in range(1, len(starts) + 1):
                edges = [starts[math.ceil(len(starts) * n / pieces)] for n in range(pieces)]
                parts = [slice(*ends) for ends in zip(edges, [*edges[1:], count], strict=True)]
                if pieces == count or all(sum(widths[part]) <= room for part in parts):
                    return [
                        replace(self, heads=self.heads[part], rows=[r[part] for r in self.rows])
                        for part in parts
                    ]
        return []

    def _frame(self, which: int) -> pd.DataFrame:
        def index(entries: list[list[Label]], names: Sequence[Label | None]) -> pd.Index | None:
            texts = [tuple(map(str, entry)) for entry in entries]
            if not (texts and names):
                return None
            tiers = pd.MultiIndex.from_tuples(texts, names=[name and str(name) for name in names])
            return tiers if names[1:] else tiers.get_level_values(0)

        heads = [[tier.value for tier in head] for head in self.heads]
        return pd.DataFrame(
            [[cell.numbers[which] for cell in row] for row in self.rows],
            index=index(self.stubs, self.stub_heads),
            columns=index(heads, [tier.key for head in self.heads[:1] for tier in head]),
        )
