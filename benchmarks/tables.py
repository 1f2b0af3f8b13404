"""Markdown tables, and the wording of times and verdicts."""

from collections.abc import Sequence
from dataclasses import dataclass

Row = dict[str, str]  # cells by heading


@dataclass(frozen=True)
class Table:
    title: str
    caption: str
    rows: Sequence[Row]
    sound: bool = True  # False if the answers disagree

    def markdown(self) -> str:
        headings = list(dict.fromkeys(heading for row in self.rows for heading in row))
        body = [[row.get(heading, "") for heading in headings] for row in self.rows]
        lines = [f"| {' | '.join(cells)} |" for cells in [headings, ["---"] * len(headings), *body]]
        return "\n".join([f"### {self.title}", "", self.caption, "", *lines])


def figure(value: float) -> str:
    """Three significant digits, with no exponent."""
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"


def duration(seconds: float) -> str:
    for unit, size in [("s", 1.0), ("ms", 1e-3), ("µs", 1e-6)]:
        if seconds >= size:
            return f"{figure(seconds / size)} {unit}"
    return f"{figure(seconds * 1e9)} ns"


def megabytes(size: float) -> str:
    return f"{figure(size / 1e6)} MB"


def yes_or_no(holds: bool) -> str:
    return "yes" if holds else "**no**"
