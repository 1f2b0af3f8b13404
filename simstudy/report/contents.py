"""The figures and tables that every study gets, as declarations under the names of their files."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from simstudy.report.declarations import FigureSpec, TableSpec
from simstudy.report.view import StudyView

MOST_PANELS, QUICK_PANELS = 25, 12  # more than the second would make every run wait
MOST_CATEGORIES = 20
MOST_BAR_PANELS = 15
LARGE_GRID = 50  # from so many scenarios, a nested-loop plot gives the overview
MOST_IN_DETAIL = 200  # scenarios in a row, beyond which intervals would only smear it
MOST_OF_A_KIND = 4  # estimands and users' metrics that get figures of their own
BESIDE_A_SCALAR = ("bias", "coverage", "rejection")
OF_A_COEFFICIENT = ("bias", "variance", "mse", "coverage")
TUNING = ("model_size", "true_positives", "false_positives", "penalty", "median_penalty")
GROUPS = {  # the tables of a single scenario
    "wmse": ("Risk", ("wmse", "bias2", "variance", "mse", "prediction_risk")),
    "baseline": (
        "Risk beside the baseline's",
        ("wmse_ratio", "wmse_difference", "prediction_risk_ratio", "prediction_risk_difference"),
    ),
    "selection": ("Selection and tuning", (*TUNING, "ridge_weight")),
}


def headline_metrics(view: StudyView) -> list[str]:
    """Return the main metric and, for a scalar estimand, its bias, coverage and rejection."""
    main = view.metrics.get(view.main_metric)
    others = view.named(BESIDE_A_SCALAR, main.estimand) if main and main.estimand else []
    return list(dict.fromkeys([view.main_metric, *others]))


def shown_metrics(view: StudyView) -> list[str]:
    """Return all but the mean penalty, which one huge value swamps, if there is its median."""
    hidden = view.named(["penalty"]) if view.named(["median_penalty"]) else []
    return [name for name in view.metrics if name not in hidden]


def closing_tables(view: StudyView) -> list[TableSpec]:
    """Return the tables that end a run. They show every measure that the user asked for."""
    if not view.metrics:
        return []
    main, requested = view.metrics[view.main_metric], view.requested_measures
    further = [name for name, record in view.metrics.items() if record.median_of]
    further += [*view.named(requested), *view.named(requested, main.estimand), *_custom(view)]
    if view.grid.size == 1:
        metrics = headline_metrics(view)
        is_risk = main.measure and not main.estimand
        metrics += view.named(["wmse", "bias2", "variance"]) if is_risk else []
        metrics = list(dict.fromkeys([*metrics, *further]))
        tables = [_of_estimators(metrics, "Risk" if is_risk else "Performance")]
    else:
        metrics = list(dict.fromkeys([*headline_metrics(view), *further]))
        tables = [_of_metric(view, metric) for metric in metrics]
    others = [estimand for estimand in view.estimands if estimand != main.estimand]
    measures = ("rmse", *BESIDE_A_SCALAR) if main.estimand else OF_A_COEFFICIENT
    shown = dict.fromkeys([*measures, *requested])
    if metrics := [name for estimand in others for name in view.named(shown, estimand)]:
        tables.append(_of_estimands(view, metrics))
    return [replace(table, bold=False) for table in tables]


def automatic_tables(view: StudyView) -> dict[str, TableSpec]:
    shown = shown_metrics(view)
    of_estimands = [name for name in shown if view.metrics[name].estimand]
    others = [name for name in shown if name not in of_estimands]
    tables = {}
    if view.grid.size > 1:
        for metric in dict.fromkeys([*headline_metrics(view), *others] if shown else []):
            tables[file_name(view, metric)] = _of_metric(view, metric)
    else:
        for name, (caption, measures) in GROUPS.items():
            if members := [metric for metric in view.named(measures) if metric in others]:
                tables[name] = _of_estimators(members, caption)
                others = [metric for metric in others if metric not in members]
        if further := [metric for metric in others if metric not in _custom(view)]:
            tables["further"] = _of_estimators(further, "Further measures")
        if custom := _custom(view):
            tables["custom"] = _of_estimators(custom, "Custom metrics")
    if of_estimands:
        name = "coefficients" if _are_coefficients(view) else "estimands"
        tables[name] = _of_estimands(view, of_estimands)
    return tables


def risk_figure(view: StudyView) -> FigureSpec:
    """Return the figure that ends a run."""
    return _of_metrics(view, headline_metrics(view), QUICK_PANELS)


def automatic_figures(view: StudyView) -> Iterator[tuple[str, FigureSpec]]:
    if not view.metrics:
        return
    main, *headlines = headline_metrics(view)
    first = _of_metrics(view, [main], MOST_PANELS)
    yield file_name(view, main), first
    axes = view.extract(first).remaining(["estimator"])
    if first.kind is None and axes[1:] and view.grid.size >= LARGE_GRID:
        yield "nested_loop", _as_loops(view, first)
    few = view.grid.size <= MOST_BAR_PANELS  # then each scenario has a panel, else each estimator
    if risk_parts(view, main) and (few or len(view.estimators) <= MOST_PANELS):
        along = ["estimator"] if few else [key for axis in axes for key in axis]
        spec = FigureSpec(kind="bias_variance", x=tuple(along), wrap=None if few else 1)
        yield "bias_variance", replace(spec, sharey=False)
    record = view.metrics[main]
    ratio = view.named([f"{record.measure}_ratio"], record.estimand)
    further = [*headlines, *ratio, *view.named(["model_size"])]
    for estimand in view.estimands[:MOST_OF_A_KIND]:
        further += view.named(["coverage"], estimand)
    for metric in dict.fromkeys([*further, *_custom(view)[:MOST_OF_A_KIND]]):
        if metric != main:
            yield file_name(view, metric), _of_metrics(view, [metric], MOST_PANELS)


def risk_parts(view: StudyView, metric: str) -> list[str]:
    """Return the mean squared error that goes with a metric, and its variance, or nothing."""
    estimand = view.metrics[metric].estimand
    parts = view.named(["mse" if estimand else "wmse", "variance"], estimand)
    return parts if parts[1:] else []


def file_name(view: StudyView, metric: str) -> str:
    """Return a safe name that depends on this metric alone, distinct even where case is ignored."""
    record = view.metrics[metric]
    name = "_".join(filter(None, [record.measure, record.estimand]))
    name = name if record.measure else f"custom_{metric}"
    if re.fullmatch("[a-z0-9_]{1,60}", name) and not name.endswith("_exact"):
        return name
    digest = hashlib.sha256(metric.encode()).hexdigest()[:6]
    return "_".join([*re.findall("[a-z0-9]+", name.lower()[:50]), digest])


def _custom(view: StudyView) -> list[str]:
    return [name for name, record in view.metrics.items() if record.measure is None]


def _are_coefficients(view: StudyView) -> bool:
    return all(estimand.isdigit() for estimand in view.estimands)


def _of_estimators(metrics: Sequence[str], caption: str) -> TableSpec:
    return TableSpec(
        metrics=tuple(metrics), rows=("estimator",), columns=("metric",), caption=caption
    )


def _of_metric(view: StudyView, metric: str) -> TableSpec:
    keys = tuple(key for axis in view.grid.axes for key in axis)
    return TableSpec(metrics=(metric,), rows=keys, columns=("estimator",))


def _of_estimands(view: StudyView, metrics: Sequence[str]) -> TableSpec:
    first, *others = dict.fromkeys(str(view.metrics[name].estimand) for name in metrics)
    several = "Chosen coefficients" if _are_coefficients(view) else "Estimands"
    return TableSpec(
        metrics=tuple(metrics),
        rows=("estimator", "estimand") if others else ("estimator",),
        columns=("measure",),
        caption=several if others else f"Estimates of {view.labels.estimand(first, inline=True)}",
    )


def _of_metrics(view: StudyView, metrics: Sequence[str], most_panels: int) -> FigureSpec:
    """Return lines or points in panels or, if those would be too many, a nested-loop plot."""
    spec = FigureSpec(metric=tuple(metrics))
    if not view.metrics:
        return spec
    extract = view.extract(spec)
    axes = extract.axes_to_plot(["estimator", "metric"])
    if not axes:
        return spec
    along = extract.variable(axes[0])
    panels = extract.variable(["metric", *(key for axis in axes[1:] for key in axis)])
    crowded = along.numbers is None and len(along.levels) > MOST_CATEGORIES
    return _as_loops(view, spec) if crowded or panels.levels[most_panels:] else spec


def _as_loops(view: StudyView, spec: FigureSpec) -> FigureSpec:
    in_detail = view.grid.size <= MOST_IN_DETAIL
    return replace(spec, kind="nested_loop", intervals=in_detail, exact=in_detail, wrap=1)
