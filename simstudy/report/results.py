"""A finished study, with the ways to show it."""

import os
from collections.abc import Mapping
from dataclasses import fields
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from simstudy.core.errors import InputError, suggest
from simstudy.report import outputs, page
from simstudy.report.contents import closing_tables
from simstudy.report.declarations import (
    FigureSpec,
    Spec,
    TableSpec,
    declared_figures,
    declared_tables,
)
from simstudy.report.incidents import incidents
from simstudy.report.published.comparison import as_frame
from simstudy.report.tables import ResultTable
from simstudy.report.tabulate import tabulate
from simstudy.report.view import StudyView
from simstudy.store.folder import warn_left_alone
from simstudy.store.results import StoredResults

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_DISPLAYED = 40  # rows of a table, and notes of one kind, in a notebook


class Results(StoredResults):
    """A finished study, as `run` and `load` return it. A notebook shows its main tables.

    `summary` is a DataFrame with a row for each scenario, estimator and metric, and its index is
    the scenario's number, counting from 0. `replications()` has a row for each fit. `plot`,
    `table` and `report` show the results.

    Args:
        folder: The results folder.
        manifest: The record of the run, which `run` and `load` supply.
        rows: The rows of its summary, which they supply too.

    Example:
        >>> import simstudy, tempfile
        >>> results = simstudy.run("dgp=normal_means", out=tempfile.mkdtemp(), jobs=1, plot=False)
        >>> risk = results.summary.query("metric == 'wmse'").set_index("estimator")
        >>> print(risk.exact["unshrunk"].round(2), risk.exact["james_stein"].round(2))
        6.0 2.0
    """

    @cached_property
    def published(self) -> pd.DataFrame:
        """The published numbers that the study declares, each beside its own.

        The columns are the swept keys, `estimator`, `metric`, `published`, `published_se`, `value`,
        `mcse`, `z`, `verdict` and `note`. The index is the scenario's number.
        """
        return as_frame(self, self.view().comparisons())

    def plot(
        self, name: str | None = None, *, labels: Mapping[str, Any] | None = None, **options: Any
    ) -> "Figure":
        """Draw a figure. Matplotlib's settings and pyplot's list of figures stay as they were.

        Whatever varies and is not given a role gets panels of its own: nothing is averaged.
        A role takes a swept key, "estimator" or "metric", or a list of them.

        Args:
            name: A figure that the study declares, whose options are the starting point.
            labels: Labels by name, which add to the study's own.
            **options: Any of the following.
            kind: Of the summary: "line", "point", "heatmap", "nested_loop" or "bias_variance".
                Of the replications: "histogram", "qq", "box", "scatter" or "zip". By default it
                is a line where x is numeric, and else a point.
            metric: What to plot, or a list. By default it is the study's main metric.
            x: What runs along the bottom.
            y: What runs up the side of a heatmap.
            hue: What colours, markers and dashes tell apart.
            col: What has a column of panels for each value.
            row: What has a row of panels for each value.
            wrap: The number of panels in a row, where there is no `row`.
            where: The value that a key must have, or a list of values, by key.
            estimators: The estimators to show, in order.
            logx: Whether the horizontal axis is logarithmic. By default the numbers decide.
            logy: The same for the vertical axis.
            xlim: The horizontal axis's two limits, of which either may be None.
            ylim: The same for the vertical axis.
            sharey: Whether all panels show the metric on one scale.
            width: The width in inches, 6.5 by default.
            height: The height in inches. By default it suits the panels.
            title: A title above the figure.
            caption: The words under the figure in the report.
            bins: The number of a histogram's bins.
            intervals: Whether to draw Monte Carlo intervals.
            exact: Whether to mark exact values.
            nominal: Whether to draw the nominal level, or the normal curve.

        Returns:
            A matplotlib Figure, whose attribute `numbers` is a DataFrame of what is drawn.

        Example:
            >>> import simstudy, tempfile
            >>> study = "dgp=normal_means", "dgp.K=5,10,20", "replications=50"
            >>> results = simstudy.run(*study, out=tempfile.mkdtemp(), jobs=1, plot=False)
            >>> figure = results.plot(x="dgp.K", estimators=["james_stein"], width=3.3)
            >>> print(figure.get_figwidth(), figure.numbers["exact"].round(2).tolist())
            3.3 [2.0, 2.0, 2.0]
        """
        spec = _amended(FigureSpec, declared_figures(self.presentation), name, options)
        return outputs.figure_of(self.view(labels), spec)

    def table(
        self, name: str | None = None, *, labels: Mapping[str, Any] | None = None, **options: Any
    ) -> ResultTable:
        """Lay out a table. Whatever varies and is not named gets rows or columns of its own.

        Args:
            name: A table that the study declares, whose options are the starting point.
            labels: Labels by name, which add to the study's own.
            **options: Any of the following.
            metrics: The metrics to show. By default it is the study's main metric.
            rows: What runs down the table, outermost first: swept keys, "estimator" and "metric",
                or a metric's two parts, "measure" and "estimand".
            columns: What runs across it. Several names make grouped headings.
            where: The value that a key must have, or a list of values, by key.
            estimators: The estimators to show, in order.
            caption: Text, or `{"tex": source}`.
            digits: The number of decimals. By default each number has those its error supports.
            errors: Whether Monte Carlo standard errors follow in parentheses.
            bold: Whether to mark the least risk, and its ties.
            notes: Whether to print notes under the table.

        Returns:
            A table with `to_latex()`, `to_markdown()`, `to_csv()`, and the DataFrames `frame`
            and `mcse`.

        Example:
            >>> import simstudy, tempfile
            >>> study = "dgp=normal_means", "dgp.K=5,10", "replications=50"
            >>> results = simstudy.run(*study, out=tempfile.mkdtemp(), jobs=1, plot=False)
            >>> table = results.table(rows="estimator", columns="dgp.K", digits=1)
            >>> print(list(table.frame.columns), table.frame.index[1])
            ['5', '10'] James–Stein
        """
        spec = _amended(TableSpec, declared_tables(self.presentation), name, options)
        return outputs.table_of(self.view(labels), spec, name or "results")

    def report(self) -> Path:
        """Write report.html, plots/ and tables/ in the results' folder, as `simstudy report` does.

        A file that was edited since simstudy wrote it is left as it is, and named.

        Returns:
            The path of report.html.

        Example:
            >>> import simstudy, tempfile
            >>> results = simstudy.run("dgp=normal_means", out=tempfile.mkdtemp(), jobs=1)
            >>> results.report().name
            'report.html'
        """
        warn_left_alone(page.write_report(self))
        return self.folder / outputs.PAGE

    def view(self, labels: Mapping[str, Any] | None = None) -> StudyView:
        """Return the study as figures and tables see it, with any further labels."""
        return StudyView(self, labels)

    def _repr_html_(self) -> str:
        from simstudy.report.markup import render

        view = self.view()
        tables = [tabulate(view, spec, MOST_DISPLAYED) for spec in closing_tables(view)]
        listed = incidents(self, MOST_DISPLAYED)
        return render("notebook.html", results=self, tables=tables, incidents=listed)


def load(path: str | os.PathLike[str]) -> Results:
    """Open a finished study. This reads data only, and runs none of the study's code.

    Args:
        path: A results folder, or the file `runs/ID.json` of an earlier run in it.

    Returns:
        The study's `Results`.

    Example:
        >>> import simstudy, tempfile
        >>> folder = tempfile.mkdtemp()
        >>> _ = simstudy.run("dgp=normal_means", out=folder, jobs=1, plot=False)
        >>> simstudy.load(folder).main_metric
        'wmse'
    """
    return Results.open(path)


def _amended(
    kind: type[Spec], declared: Mapping[str, Spec], name: str | None, options: Mapping[str, Any]
) -> Spec:
    if name is None:
        return kind.of(options)
    if name not in declared:
        instead = f"To choose a metric, write {kind.METRICS}={name!r}."
        raise InputError(f"The study declares no {name!r}. {suggest(name, declared)} {instead}")
    start = {option.name: getattr(declared[name], option.name) for option in fields(kind)}
    return kind.of(start | dict(options))
