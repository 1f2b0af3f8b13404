"""The tables that end a run."""

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.padding import Padding
from rich.table import Table as RichTable
from rich.text import Text

from simstudy.report.grid import fold_key, spell_settings
from simstudy.report.incidents import incidents
from simstudy.report.measures import Metrics
from simstudy.report.tables import Table, Tabulator
from simstudy.store.results import StoredResults

MOST_ROWS = 40
MOST_INCIDENTS = 8
LONGEST_LABEL = 24  # longer ones are folded
GAP = 2
LINE_UNDER_HEADS = box.Box("    \n    \n────\n    \n    \n    \n    \n    \n")


def show(results: StoredResults, console: Console) -> None:
    """Print value (error), then whatever was skipped, failed or fell short."""
    tables = [table for table in _tables(results) if table.rows and table.heads]
    for table in tables:
        console.print(Text(f"\n{table.title}", style="bold"))
        for number, part in enumerate(_fit(table, console.width)):
            if number:
                console.print()
            console.print(_render(part), crop=False)
    if tables:
        notes = dict.fromkeys(note for table in tables for note in table.notes())
        console.print(Text("\n".join(["", tables[0].key, *notes]), style="dim"))
    for heading, listed in incidents(results, MOST_INCIDENTS).items():
        console.print(Text(f"\n{heading}", style="bold"))
        for text, command in listed:
            console.print(Padding.indent(Text(text), 2))
            if command:
                console.print(Text(f"    {command}", style="cyan"), soft_wrap=True)


def _tables(results: StoredResults) -> list[Table]:
    tabulator, metrics = Tabulator(results, MOST_ROWS), Metrics.of(results)
    if len(results.scenarios) == 1:
        title = f"Risk {spell_settings(results.scenarios[0].settings)}".strip()
        tables = [tabulator.of_estimators(["wmse", "bias2", "variance", *metrics.custom], title)]
    else:
        tables = [tabulator.of_metric(metric) for metric in ("wmse", *metrics.custom)]
    return [*tables, tabulator.of_coefficients()] if metrics.coefficients else tables


def _fit(table: Table, width: int) -> list[Table]:
    room = width + GAP - sum(stub + GAP for stub in _stub_widths(table))
    return table.split([column + GAP for column in _widths(table)], room)


def _stub_widths(table: Table) -> list[int]:
    columns = zip(map(fold_key, table.stub_heads), *table.stubs, strict=True)
    lines = ["\n".join(column).split("\n") for column in columns]
    return [min(max(map(cell_len, column)), LONGEST_LABEL) for column in lines]


def _aligned(table: Table) -> list[list[str]]:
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


def _widths(table: Table) -> list[int]:
    return [
        max(min(cell_len(head), LONGEST_LABEL), *map(len, column))
        for head, column in zip(table.heads, _aligned(table), strict=True)
    ]


def _render(table: Table) -> RichTable:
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
        shown.add_column(Text(fold_key(head)), overflow="fold", width=width)
    for head, width in zip(table.heads, widths, strict=True):
        shown.add_column(Text(head, justify="center"), overflow="fold", width=width)
    columns = [
        [text.center(width) for text in column]
        for column, width in zip(_aligned(table), widths, strict=True)
    ]
    for stub, *cells in zip(table.stubs, *columns, strict=True):
        shown.add_row(*map(Text, (*stub, *cells)))
    return shown
