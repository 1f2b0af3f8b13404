"""Ridge on a fifth-order polynomial in experience (Hansen, section 29.7 and Figure 29.2)."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from simstudy.core.arrays import Matrix, Vector
from simstudy.core.fits import Fit
from simstudy.estimators.least_squares import OLS
from simstudy.estimators.ridge import Ridge
from simstudy.gallery.drawing import BAND_Z, TWO_PANELS, Drawing, callout, dot, stacked
from simstudy.report.style import colour

PENALTIES, YEARS = np.arange(241) / 4, np.arange(81) / 2


def draw(wages: pd.DataFrame) -> Drawing:
    """`wages` has the columns experience and log_wage."""

    def powers(experience: Vector) -> Matrix:
        return np.power.outer(experience - float(wages.experience.mean()), np.arange(1, 6))

    def profile(fit: Fit) -> pd.DataFrame:
        value, se = fit.predict(powers(YEARS)), fit.predict_se(powers(YEARS))
        band = {"low": value - BAND_Z * se, "high": value + BAND_Z * se}
        return pd.DataFrame({"experience": YEARS, "log_wage": value} | band)

    X, y = powers(wages.experience.to_numpy()), wages.log_wage.to_numpy()
    tuned = Ridge("loo").fit(X, y)
    curve = Ridge("loo", grid=tuple(PENALTIES)).fit(X, y).curve
    assert curve and tuned.curve
    cv = pd.DataFrame({"penalty": curve.penalties, "cv": curve.values})
    best = pd.DataFrame({"n": [len(y)], "penalty": tuned.penalty, "cv": tuned.curve.values.min()})
    ridge, ols = profile(tuned), profile(OLS().fit(X, y))[["experience", "log_wage"]]

    figure = Figure(TWO_PANELS)
    left, right = figure.subplots(1, 2)
    _plot_criterion(left, cv, best.penalty.item(), best.cv.item())
    _plot_profiles(right, ridge, ols)
    right.set_title(f"Asian men with a college degree ($n = {len(y)}$)")
    return Drawing(figure, stacked(chosen=best, cv=cv, ridge=ridge, ols=ols))


def _plot_criterion(axes: Axes, cv: pd.DataFrame, penalty: float, least: float) -> None:
    ink = colour("ridge_loo")
    axes.plot(cv.penalty, cv.cv, color=ink)
    dot(axes, (penalty, least), ink)
    callout(axes, rf"$\hat\lambda = {penalty:.1f}$", (penalty, least), (0, 36), ink)
    axes.set(xlabel=r"Penalty, $\lambda$", ylabel=r"CV$(\lambda)$")
    axes.set_title("Leave-one-out cross-validation")


def _plot_profiles(axes: Axes, ridge: pd.DataFrame, ols: pd.DataFrame) -> None:
    ink = colour("ridge_loo")
    axes.plot(ols.experience, ols.log_wage, "--", color=colour("ols"), linewidth=1.4, label="OLS")
    axes.plot(ridge.experience, ridge.log_wage, color=ink, label="ridge")
    band = axes.fill_between(ridge.experience, ridge.low, ridge.high, color=ink, alpha=0.15, lw=0)
    band.set_label("ridge ± 1.96 standard errors")
    axes.legend(loc="lower center")
    axes.set(xlim=(0, YEARS[-1]), xlabel="Experience (years)", ylabel="Log dollars per hour")
