"""Tables of rounded results, ready to be set in any format."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Literal

import numpy as np

from simstudy.report.grid import one_line, spell_row
from simstudy.report.incidents import replications_phrase
from simstudy.report.measures import OF_A_COEFFICIENT, estimator_labels, title_of
from simstudy.report.rounding import exact_beside, with_error
from simstudy.store.results import StoredResults

Rank = Literal["best", "tied"]
NO_MEAN = "†"


@dataclass(frozen=True)
class Cell:
    value: str = ""  # a number or, where there is none, "skipped", "failed" or nothing
    error: str = ""
    exact: str = ""
    failures: int = 0
    rank: Rank | None = None

    @property
    def is_number(self) -> bool:
        return self.value not in ("", "skipped", "failed", "undefined")

    @property
    def remark(self) -> str:
        """What follows the number and its error."""
        no_mean = NO_MEAN if self.exact.endswith("inf") else ""
        return no_mean + (f" [{self.failures}]" if self.failures else "")

    @property
    def aside(self) -> str:
        """All that follows the number."""
        return (f"({self.error})" if self.error else "") + self.remark

    def __str__(self) -> str:
        return f"{self.value} {self.aside}".strip()


@dataclass(frozen=True)
class Table:
    title: str
    stub_heads: list[str]  # a stub is the words that name a row
    stubs: list[list[str]]
    heads: list[str]
    rows: list[list[Cell]]
    key: str  # says what the numbers are
    omitted: int = 0  # rows beyond the limit

    def cells(self) -> Iterator[Cell]:
        return (cell for row in self.rows for cell in row)

    def notes(self) -> list[str]:
        """What the signs in this table mean."""
        errors = {cell.error for cell in self.cells()}
        applies = {
            "(inf): the loss has no variance, so this mean has no standard error.": "inf" in errors,
            "(?): too few draws succeeded to give a standard error.": "?" in errors,
            f"{NO_MEAN}: the true value is infinite, so this average never settles.": any(
                NO_MEAN in cell.remark for cell in self.cells()
            ),
            "[n]: n draws failed, and the number describes the others.": any(
                cell.failures for cell in self.cells()
            ),
            f"{self.omitted:,} more rows are in summary.csv.": self.omitted > 0,
        }
        return [note for note, needed in applies.items() if needed]

    def full_notes(self, tied: str) -> list[str]:
        """All that a reader needs, in a format that sets ties in the style named."""
        ranks = {cell.rank for cell in self.cells()}
        notes = [self.key]
        if "best" in ranks:
            notes.append("Bold: the least risk.")
        if "tied" in ranks:
            notes.append(f"{tied}: within 1.96 paired standard errors of it.")
        return notes + self.notes()

    def exact(self) -> "Table | None":
        """The closed forms, in the rows and columns that have any."""
        known = np.array([[bool(cell.exact) for cell in row] for row in self.rows])
        down, across = np.flatnonzero(known.any(axis=1)), np.flatnonzero(known.any(axis=0))
        if not len(down):
            return None
        return replace(
            self,
            title=f"{self.title}: exact values",
            stubs=[self.stubs[row] for row in down],
            heads=[self.heads[column] for column in across],
            rows=[[Cell(self.rows[row][column].exact) for column in across] for row in down],
            key="Closed forms, to the digits of their simulated counterparts.",
        )

    def split(self, widths: Sequence[float], room: float) -> list["Table"]:
        """As few tables as will each fit the room, with the columns shared out evenly."""
        count = len(widths)
        for pieces in range(1, count + 1):
            edges = [math.ceil(count * piece / pieces) for piece in range(pieces + 1)]
            parts = [slice(*edges[piece : piece + 2]) for piece in range(pieces)]
            if pieces == count or all(sum(widths[part]) <= room for part in parts):
                return [
                    replace(self, heads=self.heads[part], rows=[row[part] for row in self.rows])
                    for part in parts
                ]
        return []


@dataclass(frozen=True)
class Tabulator:
    """Lays out one study's summary, in tables of at most `most_rows` rows."""

    results: StoredResults
    most_rows: int

    def of_metric(self, metric: str, ranks: Mapping[tuple[int, str], Rank] = {}) -> Table:
        """Scenarios down and estimators across."""
        summary = self.results.summary
        measured = set(summary.loc[summary["metric"] == metric, "estimator"])
        labels = [label for label in estimator_labels(self.results) if label in measured]
        rows = [
            [
                replace(self._cell(at, label, metric), rank=ranks.get((at, label)))
                for label in labels
            ]
            for at in self.shown
        ]
        return Table(
            title_of(metric),
            self.results.swept,
            [self._stub(at) for at in self.shown],
            [one_line(label) for label in labels],
            rows,
            self._key,
            len(self.results.scenarios) - len(rows),
        )

    def of_estimators(
        self, metrics: Sequence[str], title: str, ranks: Mapping[tuple[int, str], Rank] = {}
    ) -> Table:
        """Estimators down and metrics across, for a study of one scenario."""
        labels = estimator_labels(self.results)
        rows = [[self._cell(0, label, metric) for metric in metrics] for label in labels]
        for label, row in zip(labels, rows, strict=True):
            row[0] = replace(row[0], rank=ranks.get((0, label)))
        stubs = [[one_line(label)] for label in labels]
        return Table(
            title, ["estimator"], stubs, [one_line(name) for name in metrics], rows, self._key
        )

    def of_coefficients(self) -> Table:
        """A row for each scenario, estimator and chosen coefficient."""
        summary = self.results.summary
        biases = summary[summary["metric"].str.startswith("bias[")]
        found: Iterable[tuple[int, str, str]] = zip(
            biases.index, biases["estimator"], biases["metric"].str.slice(5, -1), strict=True
        )
        places = list(islice(found, self.most_rows))
        with_intervals = summary["metric"].str.startswith("coverage[").any()
        heads = [name for name in OF_A_COEFFICIENT if with_intervals or name != "coverage"]
        return Table(
            "Chosen coefficients",
            [*self.results.swept, "estimator", "j"],
            [[*self._stub(at), one_line(label), j] for at, label, j in places],
            heads,
            [[self._cell(at, label, f"{name}[{j}]") for name in heads] for at, label, j in places],
            self._key,
            len(biases) - len(places),
        )

    @property
    def shown(self) -> range:
        return range(min(len(self.results.scenarios), self.most_rows))

    @cached_property
    def _key(self) -> str:
        replications = replications_phrase(self.results)
        return f"Monte Carlo standard errors are in parentheses; {replications}."

    @cached_property
    def _numbers(self) -> dict[tuple[int, str, str], tuple[float, float, float, int]]:
        summary = self.results.summary
        rows = summary[summary.index < self.most_rows]
        keys = zip(rows.index, rows["estimator"].tolist(), rows["metric"].tolist(), strict=True)
        numbers = rows[["value", "mcse", "exact", "failures"]].itertuples(index=False, name=None)
        return dict(zip(keys, numbers, strict=True))

    def _stub(self, scenario: int) -> list[str]:
        return spell_row(self.results.scenarios[scenario].settings, self.results.swept)

    def _cell(self, scenario: int, label: str, metric: str) -> Cell:
        record = self.results.scenarios[scenario]
        if label not in record.estimators:
            return Cell("skipped" if label in record.skipped else "")
        if record.estimators[label].failures == record.replications:
            return Cell("failed")
        if (scenario, label, metric) not in self._numbers:
            return Cell()
        value, mcse, exact, failures = self._numbers[scenario, label, metric]
        if math.isnan(value):
            return Cell("failed" if failures == record.replications else "undefined")
        if label == record.baseline and metric in ("wmse_ratio", "wmse_difference"):
            return Cell(f"{value:g}", failures=int(failures))  # beside itself: nothing is estimated
        return Cell(*with_error(value, mcse), exact_beside(exact, value, mcse), int(failures))
