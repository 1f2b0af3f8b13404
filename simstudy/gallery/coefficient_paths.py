"""Ridge and Lasso coefficients along the penalty on one sample, and the curves that choose it."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from simstudy.core.arrays import Vector
from simstudy.core.draws import Sample
from simstudy.dgp.beta import GivenBeta
from simstudy.dgp.regression import Regression
from simstudy.dgp.x import AR1
from simstudy.estimators.lasso import Lasso
from simstudy.estimators.ridge import Ridge
from simstudy.gallery.drawing import Drawing, dot, guide, label, stacked
from simstudy.report.style import FAINT, MUTED, colour

BETA = GivenBeta((2.0, 1.2, 0.0, 0.0, -1.5, 0.0, 0.0, 0.7, 0.0, -0.8))
DGP, SEED = Regression(n=60, p=30, sigma=1.5, x=AR1(0.5), beta=BETA), 1
RIDGE_GRID, LASSO_GRID = tuple(np.geomspace(0.1, 1e4, 201)), tuple(np.geomspace(0.5, 500, 201))
PANELS: dict[str, dict[str, Ridge | Lasso]] = {  # the rules of one panel share a path and a curve
    "Ridge shrinks every coefficient": {"ridge_loo": Ridge("loo", grid=RIDGE_GRID)},
    "The Lasso sets them to zero, one by one": {
        "lasso_cv": Lasso("cv", grid=LASSO_GRID),
        "lasso_1se": Lasso("1se", grid=LASSO_GRID),
    },
}
CHOICES = {  # each rule's name, and the side of its line on which that stands
    "ridge_loo": ("leave-one-out", -1),
    "lasso_cv": ("10-fold", -1),
    "lasso_1se": ("one s.e.", 1),
}


def draw() -> Drawing:
    truth = DGP.truth(SEED)
    sample = DGP.draw(truth, SEED, 0).data
    assert isinstance(sample, Sample)
    tables = [_numbers(rules, sample, truth.coef) for rules in PANELS.values()]

    figure = Figure((10, 6.4))
    panels = figure.subplots(2, 2, sharex="col", sharey="row", height_ratios=[1.6, 1])
    for (upper, lower), title, numbers in zip(panels.T, PANELS, tables, strict=True):
        _plot(upper, lower, numbers)
        upper.set_title(title)
    label(panels[0, 0], "grey: truly zero", (RIDGE_GRID[-1], -1.1), (-4, 0), MUTED)
    panels[0, 0].set_ylabel("Coefficient")
    panels[1, 0].set_ylabel("Cross-validated\nmean squared error")
    return Drawing(figure, pd.concat(tables))


def _numbers(rules: dict[str, Ridge | Lasso], sample: Sample, beta: Vector) -> pd.DataFrame:
    fits = {name: rule.fit(sample.X, sample.y, seed=SEED) for name, rule in rules.items()}
    name = next(iter(rules))
    path, curve = rules[name].path(sample.X, sample.y), fits[name].curve
    assert curve is not None
    rows = len(sample.X) if rules[name].rule_name == "loo" else 1  # that criterion is a sum
    errors = pd.DataFrame(
        {"estimator": name, "penalty": curve.penalties, "value": curve.values / rows}
    ).assign(se=np.nan if curve.se is None else curve.se)
    paths = (
        pd.DataFrame({"estimator": name, "penalty": path.penalties, "value": values}).assign(
            coefficient=j, truth=true
        )
        for j, (values, true) in enumerate(zip(path.coef.T, beta, strict=True), start=1)
    )
    chosen = (errors[errors.penalty == fit.penalty].assign(estimator=n) for n, fit in fits.items())
    return stacked(chosen=pd.concat(chosen), cv=errors, path=pd.concat(paths))


def _plot(upper: Axes, lower: Axes, numbers: pd.DataFrame) -> None:
    curve = numbers[numbers.series == "cv"]
    ink, low, high = colour(curve.estimator.iloc[0]), curve.penalty.min(), curve.penalty.max()
    for j, path in numbers.groupby("coefficient"):
        if path.truth.any():
            upper.plot(path.penalty, path.value, color=ink, zorder=3)
            label(upper, rf"$\beta_{{{j:.0f}}}$", (low, path.value.iloc[-1]), (-3, 0), ink)
        else:
            upper.plot(path.penalty, path.value, color=FAINT, linewidth=0.8)
    lower.plot(curve.penalty, curve.value, color=ink)
    band = curve.value - curve.se, curve.value + curve.se
    lower.fill_between(curve.penalty, *band, color=ink, alpha=0.15, linewidth=0)
    for choice in numbers[numbers.series == "chosen"].itertuples():
        guide(upper, choice.penalty)
        guide(lower, choice.penalty)
        dot(lower, (choice.penalty, choice.value), colour(choice.estimator))
        rule, side = CHOICES[choice.estimator]
        words = f"{rule}\n" rf"$\lambda = {choice.penalty:.1f}$"
        label(lower, words, (choice.penalty, curve.value.max()), (4 * side, 0))
    lower.set(xscale="log", xlim=(low * (low / high) ** 0.09, high), xlabel=r"Penalty, $\lambda$")
    lower.xaxis.set_major_formatter("{x:,g}")
