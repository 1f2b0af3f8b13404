"""A comparison with published numbers, as a table and in words."""

import math
from collections.abc import Iterator, Sequence

from simstudy.report.labels import Label, Labeller
from simstudy.report.published.comparison import Comparison, Gap
from simstudy.report.rounding import significant, with_error
from simstudy.report.tables import Heading, ResultTable, TableCell
from simstudy.report.tabulate import MOST_ROWS
from simstudy.report.words import counted, one_line

HEADS = "Published", "This study", "z", "Verdict"


def comparison_table(comparison: Comparison, labels: Labeller) -> ResultTable:
    """Return a row for each number. The remarks hold the notes that the verdicts refer to."""
    gaps = comparison.gaps
    if gaps[MOST_ROWS:]:
        gaps = sorted(gaps, key=lambda gap: gap.agrees)[:MOST_ROWS]
    grid = labels.grid
    columns = {
        **{key: [grid.values[key][gap.scenario] for gap in gaps] for a in grid.axes for key in a},
        "estimator": [gap.number.estimator for gap in gaps],
        "metric": [gap.number.metric for gap in gaps],
    }
    shared = [name for name, values in columns.items() if len(set(map(str, values))) == 1]
    varying = [name for name in columns if name not in shared] or [shared.pop(-2)]
    caption = Label.of(one_line(comparison.table.source))
    for place, name in enumerate(reversed(shared) if "metric" in shared else shared):
        key = Label() if name in ("estimator", "metric") else labels.key(name, short=True) + " = "
        caption = caption + (", " if place else ". ") + key + labels.value(name, columns[name][0])
    notes = list(dict.fromkeys(gap.number.note for gap in gaps if gap.number.note))
    remarks = [f"Note {place}: {one_line(note)}" for place, note in enumerate(notes, start=1)]
    return ResultTable(
        caption=caption,
        stub_heads=[labels.key(name, short=True) for name in varying],
        stubs=[[labels.value(n, columns[n][row]) for n in varying] for row in range(len(gaps))],
        heads=[[Heading(Label.of(head))] for head in HEADS],
        rows=[_cells(gap, notes) for gap in gaps],
        key="Standard errors are in parentheses."
        + "".join(f" A number differs beyond |z| = {gap.limit:.2f}." for gap in gaps[:1]),
        remarks=list(map(Label.of, [*remarks, *cautions(comparison)])),
        name=comparison.table.name,
    )


def cautions(comparison: Comparison) -> Iterator[str]:
    """Yield a sentence on each thing that limits what the comparison shows."""
    gaps = comparison.gaps
    if noisy := sum(gap.is_too_noisy for gap in gaps):
        yield (
            f"For {counted(noisy, 'number')}, our own error is too large for the agreement to mean"
            " much. Raise replications."
        )
    if absent := sum(math.isnan(gap.z) for gap in gaps):
        yield f"For {counted(absent, 'number')}, the study has no value with an error to compare."
    if comparison.moved:
        yield (
            "Some numbers were printed for another value of an overridden key"
            f" ({', '.join(comparison.moved)}), and are matched on their other keys. To compare"
            " one part of the grid with its own numbers, use `simstudy run` and read the report."
        )
    if comparison.left_out:
        yield (
            f"This run has no scenario or no estimator for {comparison.left_out:,} of the"
            f" {counted(len(comparison.table.numbers), 'published number')}."
        )
    if gaps[MOST_ROWS:]:
        yield f"Only {MOST_ROWS:,} rows are shown, and those that differ come first."


def tally(gaps: Sequence[Gap]) -> str:
    """Return how many numbers agree, and how many differ with a note and without one."""
    agreeing, unexplained = sum(g.agrees for g in gaps), sum(g.is_unexplained for g in gaps)
    counts = {
        "agreeing only within a large error of ours": sum(gap.is_too_noisy for gap in gaps),
        "differing with a note": len(gaps) - agreeing - unexplained,
        "differing with no explanation": unexplained,
    }
    rest = "".join(f"; {count:,} {words}" for words, count in counts.items() if count)
    return f"{agreeing:,} of {len(gaps):,} in agreement{rest}."


def _cells(gap: Gap, notes: list[str]) -> list[TableCell]:
    printed, se = gap.number.value, gap.published_se
    error = significant(se, 3 if gap.number.se else 2) if math.isfinite(se) else ""
    verdict = gap.verdict.upper() if gap.is_unexplained else gap.verdict
    verdict += ", but noisy" * gap.is_too_noisy
    verdict += f" (note {notes.index(gap.number.note) + 1})" if gap.number.note else ""
    ours = TableCell(*with_error(*gap.ours), numbers=gap.ours)
    return [
        TableCell(significant(printed, 10), error, numbers=(printed, se)),
        TableCell.absent("no value") if math.isnan(gap.ours.value) else ours,
        TableCell(f"{gap.z:z.1f}") if math.isfinite(gap.ours.mcse) else TableCell.absent(),
        TableCell.absent(verdict),
    ]
