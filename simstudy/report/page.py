"""Writing a study's risk plot, its declared figures and tables, and its report."""

import json
import sys
from base64 import b64encode
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from simstudy.engine.plan import Plan
from simstudy.report import design, outputs
from simstudy.report.contents import risk_figure
from simstudy.report.incidents import incidents, replications_phrase
from simstudy.report.labels import read_labels
from simstudy.report.latex import to_document
from simstudy.report.outputs import PAGE, RISK_PLOT, TABLES
from simstudy.report.published.comparison import Comparison, as_frame
from simstudy.report.published.declaration import declared_numbers
from simstudy.report.published.matching import Matcher
from simstudy.report.published.tables import comparison_table
from simstudy.report.tables import ResultTable
from simstudy.report.tabulate import MOST_ROWS
from simstudy.report.view import StudyView
from simstudy.report.vocabulary import Vocabulary
from simstudy.report.words import counted
from simstudy.store.files import as_csv
from simstudy.store.folder import write_files, written

if TYPE_CHECKING:
    from simstudy.report.results import Results

RISK, DECLARED, REPORT = "risk", "declared", "report"  # the groups of files
PUBLISHED_CSV = "published.csv"  # a group of its own
MOST_INCIDENTS = 100
RISK_DPI = 150


class Picture(NamedTuple):
    name: str
    title: str
    caption: str
    svg: str


def check(plan: Plan) -> None:
    """Refuse, before any fit, a declaration that names something which the study lacks."""
    if presentation := plan.study.presentation:
        read_labels(presentation.get("labels"))
        vocabulary = Vocabulary.of_plan(plan)
        vocabulary.check_declared(presentation)
        Matcher(vocabulary, plan.study.arguments).check(declared_numbers(presentation))


def refresh(results: "Results", plot: bool) -> list[Path]:
    """Bring risk.png and any earlier outputs up to date, and return the files left alone."""
    folder, files = results.folder, {}
    for sentence in results.view().idle_labels() if results.presentation.get("labels") else ():
        print(sentence, file=sys.stderr)
    if plot:
        view = results.view()
        files[RISK_PLOT] = outputs.figure_of(view, risk_figure(view)).encode("png", RISK_DPI)
    left = write_files(folder, files, RISK)
    if written(folder, PUBLISHED_CSV):
        left += write_published(results, results.view().comparisons())
    if written(folder, REPORT):
        return left + write_report(results)
    return left + (write_declared(results) if written(folder, DECLARED) else [])


def write_declared(results: "Results") -> list[Path]:
    """Write the declared figures and tables, and return the files that were left alone."""
    view = results.view()
    files = outputs.table_files(outputs.tables_of(view, automatic=False))
    for name, figure in outputs.figures_of(view, automatic=False):
        files |= outputs.figure_files(name, figure)
    return write_files(results.folder, files, DECLARED)


def write_published(results: "Results", comparisons: list[Comparison]) -> list[Path]:
    """Write published.csv, and return its path if it was left alone."""
    files = {PUBLISHED_CSV: as_csv(as_frame(results, comparisons))} if comparisons else {}
    return write_files(results.folder, files, PUBLISHED_CSV)


def write_report(results: "Results") -> list[Path]:
    """Write report.html, with every figure and table, and return the files that were left alone."""
    view = results.view()
    files: dict[str, dict[str, bytes]] = {}
    tables: dict[str, ResultTable] = {}
    pictures = []
    for group in DECLARED, REPORT:
        own = outputs.tables_of(view, automatic=group == REPORT)
        tables |= own
        files[group] = outputs.table_files(own)
        for name, figure in outputs.figures_of(view, automatic=group == REPORT):
            files[group] |= outputs.figure_files(name, figure)
            svg = b64encode(figure.encode("svg")).decode()
            pictures.append(Picture(name, figure.heading, figure.caption, svg))
    taken = set(map(str.lower, tables))
    exact = {
        closed.name: closed
        for name, table in tables.items()
        if f"{TABLES}/{name}.tex" in files[REPORT]
        and (closed := table.exact())
        and closed.name not in taken
    }
    files[REPORT] |= outputs.table_files(exact, with_csv=False)
    files[REPORT][f"{TABLES}/all.tex"] = to_document([*tables, *exact]).encode()
    files[REPORT][PAGE] = _page(view, tables, pictures).encode()
    return [path for group in files for path in write_files(results.folder, files[group], group)]


def _page(view: StudyView, tables: dict[str, ResultTable], pictures: list[Picture]) -> str:
    from simstudy.report.markup import render

    results, estimators = view.results, design.estimators(view)
    sizes = counted(view.grid.size, "scenario"), counted(len(estimators), "estimator")
    return render(
        "report.html",
        results=results,
        sizes=[*sizes, replications_phrase(results, range(view.grid.size))],
        swept=design.swept_keys(view),
        processes=design.processes(view),
        most_rows=MOST_ROWS,
        estimators=estimators,
        measures=design.measures(view),
        provenance=design.provenance(view),
        config=json.dumps(results.manifest["config"], indent=2, ensure_ascii=False),
        incidents=incidents(results, MOST_INCIDENTS),
        pictures=pictures,
        tables=tables,
        published=[comparison_table(one, view.labels) for one in view.comparisons()],
    )
