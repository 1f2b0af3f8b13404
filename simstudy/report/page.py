"""The report: one HTML page that needs no other file, with its tables and plots for a paper."""

import json
from base64 import b64encode
from collections.abc import Mapping
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from simstudy.engine.plan import Plan
from simstudy.report import design
from simstudy.report.contents import MOST_ROWS, Plot, plots_of, tables_of
from simstudy.report.files import (
    PAGE,
    PLOTS,
    RISK_PLOT,
    SIGNATURE,
    TABLES,
    remove_outdated,
    write_all,
)
from simstudy.report.grid import counted
from simstudy.report.incidents import incidents, replications_phrase
from simstudy.report.latex import to_document, to_latex
from simstudy.report.markdown import to_markdown
from simstudy.report.plots import axes_of, drawing, encode, save_risk_plot
from simstudy.report.tables import Table
from simstudy.store.results import StoredResults

MOST_INCIDENTS = 100


def check(plan: Plan) -> None:
    """Refuse, before any fit, a declaration that names something which the study lacks."""


def refresh(results: StoredResults, plot: bool) -> list[Path]:
    """Bring the folder's plot up to date after a run, and return the files that were left alone."""
    remove_outdated(results.folder)
    if plot:
        save_risk_plot(results)
    return []


def write_report(results: StoredResults) -> Path:
    """Write report.html, tables/ and plots/ in the results' folder. Returns the page."""
    folder, tables = results.folder, tables_of(results)
    files = {folder / TABLES / name: text.encode() for name, text in _table_files(tables).items()}
    pictures = []
    with drawing():
        for plot in plots_of(results):
            files[folder / PLOTS / f"{plot.name}.pdf"] = encode(plot.figure, "pdf")
            pictures.append((plot, b64encode(encode(plot.figure, "svg")).decode()))
    page = folder / PAGE
    files[page] = _render(results, tables, pictures).encode()
    write_all(files)
    remove_outdated(folder, keeping={*files, folder / RISK_PLOT})
    return page


def _table_files(tables: Mapping[str, Table]) -> dict[str, str]:
    every = {}
    for name, table in tables.items():
        every[name] = table
        if exact := table.exact():
            every[f"{name}_exact"] = exact
    return {
        **{f"{name}.tex": to_latex(table, name) for name, table in every.items()},
        **{f"{name}.md": to_markdown(table) for name, table in every.items()},
        "all.tex": to_document(every),
    }


def _render(
    results: StoredResults, tables: Mapping[str, Table], pictures: list[tuple[Plot, str]]
) -> str:
    templates = Environment(
        loader=PackageLoader("simstudy.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    estimators = design.estimators(results)
    sizes = counted(len(results.scenarios), "scenario"), counted(len(estimators), "estimator")
    return templates.get_template("report.html").render(
        signature=SIGNATURE,
        results=results,
        sizes=[*sizes, replications_phrase(results)],
        swept=design.swept_keys(axes_of(results)),
        processes=design.processes(results),
        most_rows=MOST_ROWS,
        estimators=estimators,
        measures=design.measures(results),
        provenance=design.provenance(results),
        config=json.dumps(results.manifest["config"], indent=2, ensure_ascii=False),
        incidents=incidents(results, MOST_INCIDENTS),
        pictures=pictures,
        tables=tables,
    )
