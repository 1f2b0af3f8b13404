"""Unusual signatures and returns get the right numbers, or one clear message."""

import warnings
from functools import partial

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from sklearn.linear_model import PoissonRegressor

import simstudy
from simstudy import OLS, Draw, Estimate, FitError, InputError


def arrays(rng):
    X = rng.normal(size=(30, 2))
    return X, X @ [1, 0] + rng.normal(size=30), [1, 0]


def frames(rng):
    X, y, beta = arrays(rng)
    return Draw({"X": pd.DataFrame(X, columns=["a", "b"]), "y": y, "z": -y}, {"beta": beta})


def groups(rng):
    means = pd.Series({"low": 1.0, "high": 2.0}).sample(frac=1, random_state=rng)
    return Draw({"x": rng.normal(size=5), "level": 7.0}, {"means": means})


def replayed(dgp, method):
    return simstudy.replay(dgp=dgp, estimator={"mine": method}, replication=0)["mine"]


def least_squares(X, y):
    return np.linalg.lstsq(X, y)[0]


def decorated(*arguments, verbose=False):
    return least_squares(*arguments)


@pytest.mark.parametrize(
    ("dgp", "method"),
    [
        (arrays, decorated),
        (arrays, lambda X, *rest: least_squares(X, *rest)),
        (arrays, lambda X, response=None: least_squares(X, response)),
        (arrays, lambda y, X: least_squares(X, y)),
        (arrays, lambda X, y: sm.OLS(y, X).fit_regularized(alpha=0, L1_wt=0)),
        (frames, lambda X, y: OLS(intercept=False).fit(X[["b", "a"]], y)),
        (frames, lambda X, y: {"beta": dict(zip("ba", least_squares(X, y)[::-1], strict=True))}),
    ],
)
def test_each_of_these_is_least_squares(dgp, method):
    draw = simstudy.draw(dgp=dgp, replication=0)
    assert_allclose(replayed(dgp, method).coef, least_squares(draw.X, draw.y))


@pytest.mark.parametrize(
    ("dgp", "method", "message"),
    [
        (arrays, lambda X, y: sm.OLS(y, sm.add_constant(X[:, 0])).fit(), "constant is no slope"),
        (arrays, lambda X, y: sm.OLS(y, X), r"add \.fit"),
        (arrays, lambda y, x: x[0], "takes x.*Did you mean 'X'"),
        (frames, lambda x, z: z[:2], "takes x.*Did you mean 'X'"),
        (frames, lambda X, y: pd.Series({"const": 0, "a": 1}), "'b' is missing and 'const' is not"),
        (frames, lambda X, y: smf.ols("y ~ b + I(a**2)", X.assign(y=y)).fit(), "not clear which"),
        (groups, lambda *arguments: 0, "functools.wraps"),
    ],
)
def test_what_could_be_misread_is_refused(dgp, method, message):
    with pytest.raises(InputError, match=message):
        replayed(dgp, method)


def test_a_constant_is_a_slope_where_the_design_holds_it():
    def with_ones(rng):
        X, y, beta = arrays(rng)
        return sm.add_constant(X), y, [0, *beta]

    draw = simstudy.draw(dgp=with_ones, replication=0)
    fit = replayed(with_ones, lambda X, y: sm.OLS(y, X).fit())
    assert_allclose(fit.coef, least_squares(draw.X, draw.y))


def test_a_masked_estimate_is_a_failure():
    with pytest.raises(FitError, match="NaN"):
        replayed(arrays, lambda X, y: np.ma.array([1, 0], mask=[True, False]))


def test_an_estimate_of_series_is_shared_out_among_the_estimands():
    def two(rng):
        return Draw({"x": rng.normal()}, {"a": 0, "b": 0})

    value = pd.Series({"const": 9, "b": 2, "a": 1})
    scores = replayed(two, lambda: Estimate(value, [9, 0.2, 0.1], df=5)).scores
    found = [scores[name] for name in ("estimate[a]", "se[a]", "estimate[b]", "se[b]", "df[b]")]
    assert found == [1, 0.1, 2, 0.2, 5]


def test_a_model_with_a_link_has_no_linear_prediction_risk():
    scores = replayed("sparse", lambda X, y: PoissonRegressor().fit(X, abs(y))).scores
    assert scores["wmse"] > 0 and np.isnan(scores.get("prediction_risk", np.nan))


def test_names_decide_and_what_is_lacking_is_said(run):
    methods = {
        "by_name": lambda: pd.Series({"high": 2, "low": 1}),
        "data_first": lambda level: {"means": [0, 0], "got": level},
        "misspelt": lambda: {"mean": 1.5},
        "at_times": lambda x: {"means": [0, 0]} if x[0] > 0 else {"other": 1},
    }
    results = run(dgp=groups, estimator=methods, replications=20)
    value = results.summary.set_index(["estimator", "metric"]).value
    assert (value["by_name", "wmse"], value["data_first", "got"]) == (0, 7)
    first, second = results.notes
    assert first.startswith("misspelt estimates nothing: it returns mean, and")
    assert second.startswith("Some fits of at_times lack what wmse needs")


def test_a_method_can_take_level_where_there_is_no_estimand(run):
    words = {"dgp": lambda rng: Draw({"x": rng.normal()}, {}), "replications": 2, "level": 0.75}
    assert run(**words, estimator=[lambda level: {"got": level}]).summary.value.item() == 0.75
    with pytest.raises(InputError, match="level has no effect"):
        run(**words, estimator=[lambda x: {"got": x}])


def test_a_study_that_is_no_regression_is_asked_for_its_own_methods(run):
    with pytest.raises(InputError, match=r"ols, ridge_loo.*needs methods of your own"):
        run(dgp=groups)


def test_a_metric_fails_or_warns_on_its_own_draws_alone_in_a_block(run):
    def fussy(estimate, truth):
        if estimate[0] > truth[0] + 1:
            raise ValueError("too high")
        return estimate[0]

    def wary(estimate, truth):
        if estimate[0] < truth[0] - 1:
            warnings.warn("too low", stacklevel=1)
        return estimate[0] - truth[0]

    words = "dgp=normal_means", "estimator=unshrunk", "replications=150"
    fits = run(*words, metrics={"fussy": fussy, "wary": wary}).replications()
    assert list(fits.fussy.isna()) == list(fits.failure.notna()) == list(fits.wary > 1)
    assert list(fits.warning.notna()) == list(fits.wary < -1)
    assert fits.fussy.isna().any() and fits.warning.notna().any()


def test_a_later_metric_cannot_hide_a_number_that_the_method_gave(run):
    words = {"dgp": arrays, "estimator": [lambda X, y: {"beta": X[0], "k": 1}], "out": "a"}
    run(**words, replications=2)
    with pytest.raises(InputError, match="'k', which is taken"):
        run(**words, replications=2, metrics={"k": lambda estimate, truth: 5})


def test_intervals_that_can_be_unbounded_have_a_median_length(run):
    def unbounded(x, limit):
        return Estimate(x, low=0, high=np.inf if x > limit else x)

    methods = {str(limit): partial(unbounded, limit=limit) for limit in (0.1, 0.8)}
    words = {"estimator": methods, "measures": ["median_length"], "replications": 40}
    results = run(dgp=lambda rng: Draw({"x": rng.random()}, {"mean": 0.5}), **words)
    lengths = results.replications().groupby("estimator")["length[mean]"].median()
    medians = results.summary.query("metric == 'median_length[mean]'").value
    assert_allclose(medians, lengths)
    assert list(np.isinf(medians)) == [True, False]


def test_a_baseline_that_lacks_the_main_measure_is_named(run):
    def both(rng):
        return Draw({"x": rng.normal(size=2)}, {"vector": [0, 0], "number": 0})

    methods = {"first": lambda x: x[0], "whole": lambda x: x}
    (note,) = run(dgp=both, estimator=methods, baseline="first", replications=2).notes
    assert note.startswith("Nothing is compared with the baseline first: it has no wmse")
