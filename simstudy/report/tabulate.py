"""From a table's declaration to its rows and columns."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from simstudy.core.errors import OptionError
from simstudy.report.declarations import TableSpec
from simstudy.report.incidents import replications_phrase
from simstudy.report.labels import Label, joined
from simstudy.report.ranks import rank
from simstudy.report.rounding import exact_beside, with_error
from simstudy.report.tables import Heading, ResultTable, TableCell
from simstudy.report.view import Extract, StudyView, Variable
from simstudy.report.vocabulary import DIMENSIONS
from simstudy.report.words import one_line

MOST_ROWS, MOST_COLUMNS = 1000, 500
LONGEST_MESSAGE = 200


def tabulate(
    view: StudyView, spec: TableSpec, most_rows: int = MOST_ROWS, readable: bool = True
) -> ResultTable:
    """Lay out a table. Unless it is `readable`, what has no label keeps its plain name."""
    extract = _with_absences(view.extract(spec))
    extract = replace(extract, labels=replace(view.labels, readable=readable))
    down, across = _arrange(extract, spec)
    if len(across.levels) > MOST_COLUMNS:
        count = len(across.levels)
        raise OptionError("columns", f"makes {count:,} columns: move a name to rows, or use where.")
    rows = extract.rows.assign(down=down.codes, across=across.codes)
    shown = range(min(len(down.levels), most_rows))
    contestants = rows[rows["scenario"].isin(rows.loc[rows["down"] < most_rows, "scenario"])]
    ranks = rank(view.results, contestants) if spec.bold else {}
    rows = rows[rows["down"] < most_rows]
    cells = [[TableCell.absent()] * len(across.levels) for _ in shown]
    for row in rows.itertuples():
        standing = ranks.get((row.scenario, row.estimator, row.metric))
        cells[row.down][row.across] = replace(_cell(view, row, spec), rank=standing)
    keys = [None if n in DIMENSIONS else extract.labels.key(n, short=True) for n in across.names]
    replications = replications_phrase(view.results, extract.scenarios)
    errors = "Monte Carlo standard errors are in parentheses; " if spec.errors else "From "
    return ResultTable(
        caption=_caption(extract, spec),
        stub_heads=[extract.labels.key(name, short=True) for name in down.names],
        stubs=[down.values(code) for code in shown],
        heads=[list(map(Heading, across.values(code), keys)) for code in range(len(across.levels))],
        rows=cells,
        key=f"{errors}{replications}.",
        remarks=_remarks(extract, rows),
        study_notes=list(map(one_line, view.results.notes)),
        omitted=len(down.levels) - len(shown),
        annotated=spec.notes,
    )


def _with_absences(extract: Extract) -> Extract:
    """Add a row wherever an estimator was skipped or always failed, so that the table says so."""
    rows, scenarios = extract.rows, extract.view.results.scenarios
    measured = rows.groupby("estimator")["metric"].unique().to_dict()
    anywhere = set(extract.view.summary["estimator"].unique())
    added = []
    for number in extract.scenarios.tolist():
        scenario = scenarios[number]
        failed = [
            e for e, fit in scenario.estimators.items() if fit.failures == scenario.replications
        ]
        for label in set(extract.estimators) & {*scenario.skipped, *failed}:
            metrics = measured.get(label, ()) if label in anywhere else extract.metrics
            added += [(number, label, metric) for metric in metrics]
    place = ["scenario", "estimator", "metric"]
    if added:
        rows = pd.concat([rows, pd.DataFrame(added, columns=place)]).drop_duplicates(place)
    return extract.with_rows(rows)


def _arrange(extract: Extract, spec: TableSpec) -> tuple[Variable, Variable]:
    """Place what the declaration leaves out: swept keys run down, and the rest across."""
    down, across = list(spec.rows), list(spec.columns)
    remaining = [name for group in extract.remaining([*down, *across]) for name in group]
    down = [name for name in remaining if name not in DIMENSIONS] + down
    if "estimator" in remaining or not (down or "estimator" in across):
        (across if down else down).append("estimator")
    if "metric" in remaining:
        across.insert(0, "metric")
    if not across:
        across = ["metric" if "estimator" in down else "estimator"]
    return extract.variable(down), extract.variable(across)


def _cell(view: StudyView, row: Any, spec: TableSpec) -> TableCell:
    scenario = view.results.scenarios[row.scenario]
    if row.estimator in scenario.skipped:
        return TableCell.absent("skipped")
    if math.isnan(row.value):
        failures = scenario.estimators[row.estimator].failures, row.failures
        return TableCell.absent("failed" if scenario.replications in failures else "undefined")
    value, error = with_error(row.value, row.mcse, spec.digits)
    exact = exact_beside(row.exact, row.value, row.mcse)
    is_comparison = row.estimator == scenario.baseline and not view.metrics[row.metric].paired
    if is_comparison and row.value in (0, 1) and not 0 < row.mcse < math.inf:
        error = exact = ""  # the baseline beside itself: nothing is estimated
    if not (spec.errors or error == "inf"):  # without that sign, the number would mislead
        error = ""
    counts = int(row.failures), int(row.warnings)
    has_no_mean, numbers = bool(exact) and math.isinf(row.exact), (row.value, row.mcse)
    return TableCell(value, error, exact, *counts, has_no_mean=has_no_mean, numbers=numbers)


def _caption(extract: Extract, spec: TableSpec) -> Label:
    """Return the declared caption, or else the measures and the settings that all rows share."""
    if spec.caption is not None:
        return Label.of(spec.caption)
    parts = [joined(map(extract.labels.metric, extract.metrics))]
    for axis in extract.view.grid.axes:
        if len((shared := extract.variable(axis)).levels) == 1:
            parts.append(shared.title(0))
    return joined(parts, "; ")


def _remarks(extract: Extract, rows: pd.DataFrame) -> list[Label]:
    view, remarks = extract.view, []
    for label in extract.estimators:
        own = rows[rows["estimator"] == label]
        name = extract.labels.estimator(label)
        if label in view.oracles and len(own):
            remarks.append(name + " is an oracle: it makes use of the truth.")
        for number in np.unique(own.loc[own["warnings"] > 0, "scenario"])[:1]:
            if first := view.results.scenarios[number].estimators[label].first_warning:
                message = one_line(first[1])
                message = message[:LONGEST_MESSAGE] + "…" * (len(message) > LONGEST_MESSAGE)
                remarks.append(Label.of("The first warning of ") + name + f": “{message}”")
    return remarks
