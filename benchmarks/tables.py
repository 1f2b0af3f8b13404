"""Markdown tables that are printed row by row, and the wording of times."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

Row = Mapping[str, str | bool]  # cells by heading
AGREE = "Agree"  # the heading of a row's check of the answers


@dataclass(frozen=True)
class Table:
    """A table whose rows may be a generator, so that each is shown as soon as it is measured."""

    title: str
    caption: str
    rows: Iterable[Row]

    def show(self) -> bool:
        """Print the table under its first row's headings, and return whether all answers agree."""
        headings, agree = list[str](), True
        for row in self.rows:
            if not headings:
                headings = list(row)
                print(f"\n### {self.title}\n\n{self.caption}\n")
                _print_line(headings)
                _print_line("---" for _ in headings)
            assert row.keys() <= set(headings), "the first row must have every heading"
            _print_line(row.get(heading, "") for heading in headings)
            check = row.get(AGREE, "")
            agree &= isinstance(check, str) or bool(check)  # text means that none was made
        return agree


def _print_line(cells: Iterable[str | bool]) -> None:
    words = (cell if isinstance(cell, str) else yes_or_no(cell) for cell in cells)
    print(f"| {' | '.join(words)} |", flush=True)


def figure(value: float) -> str:
    """Three significant digits, with no exponent."""
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"


def duration(seconds: float) -> str:
    if math.isnan(seconds):
        return "lost in noise"
    for unit, size in [("s", 1.0), ("ms", 1e-3), ("µs", 1e-6)]:
        if seconds >= size:
            return f"{figure(seconds / size)} {unit}"
    return f"{figure(seconds * 1e9)} ns"


def megabytes(size: float) -> str:
    return f"{figure(size / 1e6)} MB"


def yes_or_no(holds: bool) -> str:
    return "yes" if holds else "**no**"
