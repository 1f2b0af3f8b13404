"""The tables that end a run."""

import io
from collections.abc import Sequence
from dataclasses import replace

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.padding import Padding
from rich.table import Table as RichTable
from rich.text import Text

from simstudy.report.contents import closing_tables
from simstudy.report.incidents import incidents
from simstudy.report.published.comparison import Comparison
from simstudy.report.published.tables import comparison_table
from simstudy.report.tables import ResultTable
from simstudy.report.tabulate import tabulate
from simstudy.report.view import StudyView
from simstudy.report.words import fold_key, one_line, spell_settings
from simstudy.store.results import StoredResults

MOST_ROWS = 40
MOST_INCIDENTS = 8
LONGEST_LABEL = 24  # longer ones are folded
GAP = 2
LINE_UNDER_HEADS = box.Box("    \n    \n────\n    \n    \n    \n    \n    \n")


def show(results: StoredResults, console: Console) -> None:
    """Print value (error), then the notes, skips, failures and warnings."""
    view, tables = StudyView(results), []
    for spec in closing_tables(view):
        table = tabulate(view, spec, MOST_ROWS, readable=False)
        if spec.caption is None:  # the table of one metric
            [metric] = spec.metrics
            title = str(view.labels.metric(metric))
            title += f" ({one_line(metric)})" * (title != one_line(metric))
        else:
            settings = spell_settings(results.scenarios[0].settings) * (view.grid.size == 1)
            title = f"{table.caption} {settings}".strip()
        console.print(Text(f"\n{title}", style="bold"))
        _print(table, console)
        tables.append(table)
    if tables:
        signs = dict.fromkeys(sign for table in tables for sign in table.signs())
        oracles = [
            f"{view.labels.own.get(label, one_line(label))} is an oracle: it uses the truth."
            for label in view.estimators
            if label in view.oracles
        ]
        console.print(Text("\n".join(["", tables[0].key, *signs, *oracles]), style="dim"))
    show_incidents(results, console)


def show_comparisons(
    results: StoredResults, comparisons: Sequence[Comparison], console: Console
) -> None:
    """Print each published table beside the study's numbers, with its notes."""
    labels = replace(StudyView(results).labels, readable=False)
    for comparison in comparisons:
        table = comparison_table(comparison, labels)
        console.print(Text(f"\n{one_line(results.name)}: {table.caption}", style="bold"))
        if table.rows:
            console.print(_render(table), crop=False)  # in parts, z would lose its numbers
            console.print(Text(" ".join([table.key, *table.signs()]), style="dim"))
        for remark in table.remarks:
            console.print(Text(str(remark)))


def show_incidents(results: StoredResults, console: Console) -> None:
    for heading, listed in incidents(results, MOST_INCIDENTS).items():
        console.print(Text(f"\n{heading}", style="bold"))
        for text, command in listed:
            console.print(Padding.indent(Text(text), 2))
            if command:
                console.print(Text(f"    {command}", style="cyan"), soft_wrap=True)


def as_text(table: ResultTable) -> str:
    """Return one table as a terminal shows it."""
    text = io.StringIO()
    console = Console(file=text, width=100, force_jupyter=False, color_system=None)
    console.print(Text(str(table.caption)))
    _print(table, console)
    if table.annotated:
        console.print(Text(" ".join([table.key, *table.signs(), *map(str, table.remarks)])))
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())


def _print(table: ResultTable, console: Console) -> None:
    for number, part in enumerate(_fit(table, console.width)):
        if number:
            console.print()
        console.print(_render(part), crop=False)


def _fit(table: ResultTable, width: int) -> list[ResultTable]:
    room = width + GAP - sum(stub + GAP for stub in _stub_widths(table))
    return table.split([column + GAP for column in _widths(table)], room)


def _stub_widths(table: ResultTable) -> list[int]:
    columns = zip((fold_key(str(head)) for head in table.stub_heads), *table.stubs, strict=True)
    lines = ["\n".join(map(str, column)).split("\n") for column in columns]
    return [min(max(map(cell_len, column)), LONGEST_LABEL) for column in lines]


def _aligned(table: ResultTable) -> list[list[str]]:
    """Each column's cells, with the values ending in line and the errors starting in line."""
    columns = []
    for cells in zip(*table.rows, strict=True):
        left = max((len(cell.value) for cell in cells if cell.aside), default=0)
        right = max(len(cell.aside) for cell in cells)
        columns.append(
            [
                f"{cell.value:>{left}} {cell.aside:<{right}}" if cell.aside else cell.value
                for cell in cells
            ]
        )
    return columns


def _widths(table: ResultTable) -> list[int]:
    return [
        max(min(cell_len(head), LONGEST_LABEL), *map(len, column))
        for head, column in zip(map(str, table.flat_heads), _aligned(table), strict=True)
    ]


def _render(table: ResultTable) -> RichTable:
    stub_widths, widths = _stub_widths(table), _widths(table)
    # With a width of its own the table overruns a narrow console, and never cuts a number.
    shown = RichTable(
        box=LINE_UNDER_HEADS,
        show_edge=False,
        padding=(0, 0, 0, GAP - 1),
        pad_edge=False,
        width=sum(width + GAP for width in (*stub_widths, *widths)) - GAP,
    )
    for head, width in zip(table.stub_heads, stub_widths, strict=True):
        shown.add_column(Text(fold_key(str(head))), overflow="fold", width=width)
    for head, width in zip(table.flat_heads, widths, strict=True):
        shown.add_column(Text(str(head), justify="center"), overflow="fold", width=width)
    columns = [
        [text.center(width) for text in column]
        for column, width in zip(_aligned(table), widths, strict=True)
    ]
    for stub, *cells in zip(table.stubs, *columns, strict=True):
        shown.add_row(*map(Text, (*map(str, stub), *cells)))
    return shown
