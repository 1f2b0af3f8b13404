"""The files of a study's figures and tables."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from simstudy.core.errors import OptionError, within
from simstudy.report.contents import automatic_figures, automatic_tables
from simstudy.report.declarations import FigureSpec, TableSpec, declared_figures, declared_tables
from simstudy.report.tables import ResultTable
from simstudy.report.tabulate import tabulate
from simstudy.report.view import StudyView
from simstudy.store.files import as_csv

if TYPE_CHECKING:
    from simstudy.report.figures.canvas import PaperFigure

RISK_PLOT, PAGE, TABLES, PLOTS = "risk.png", "report.html", "tables", "plots"


def table_of(view: StudyView, spec: TableSpec, name: str) -> ResultTable:
    table = tabulate(view, spec)
    if not table.rows:
        raise OptionError("metrics", "has no value for the chosen estimators and scenarios.")
    return replace(table, name=name)


def figure_of(view: StudyView, spec: FigureSpec) -> "PaperFigure":
    from simstudy.report.figures.draw import draw  # seaborn takes seconds to import

    return draw(view, spec)


def tables_of(view: StudyView, automatic: bool) -> dict[str, ResultTable]:
    """Return the declared tables, or the automatic ones whose names those leave free."""
    specs = declared_tables(view.results.presentation)
    if automatic:
        taken = set(map(str.lower, specs))
        specs = {name: spec for name, spec in automatic_tables(view).items() if name not in taken}
    tables = {}
    for name, spec in specs.items():
        with within(f"tables.{name}"):
            tables[name] = table_of(view, spec, name)
    return tables


def figures_of(view: StudyView, automatic: bool) -> Iterator[tuple[str, "PaperFigure"]]:
    """Yield the declared figures, or the automatic ones whose names those leave free."""
    specs = declared_figures(view.results.presentation)
    if automatic:
        taken = set(map(str.lower, specs))
        specs = {name: spec for name, spec in automatic_figures(view) if name not in taken}
    for name, spec in specs.items():
        with within(f"figures.{name}"):
            figure = figure_of(view, spec)
        yield name, figure


def table_files(tables: Mapping[str, ResultTable], with_csv: bool = True) -> dict[str, bytes]:
    files = {}
    for name, table in tables.items():
        files[f"{TABLES}/{name}.tex"] = table.to_latex().encode()
        files[f"{TABLES}/{name}.md"] = table.to_markdown().encode()
        if with_csv:
            files[f"{TABLES}/{name}.csv"] = table.to_csv().encode()
    return files


def figure_files(name: str, figure: "PaperFigure") -> dict[str, bytes]:
    return {
        f"{PLOTS}/{name}.pdf": figure.encode("pdf"),
        f"{PLOTS}/{name}.png": figure.encode("png"),
        f"{PLOTS}/{name}.csv": as_csv(figure.numbers),
    }
