"""Studies of users' own data and estimands, against theory and other programs."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

import simstudy
from simstudy import OLS, Draw, Estimate, InputError, Lasso


def table(results):
    return results.summary.set_index(["estimator", "metric"])


def sample(rng, n=12, mean=0.5):
    return Draw({"x": mean + rng.normal(size=n)}, truth={"mean": mean})


def t_test(x):
    return Estimate(x.mean(), x.std(ddof=1) / len(x) ** 0.5, df=len(x) - 1)


def test_a_t_test_has_the_power_of_the_noncentral_t(run):
    def by_p_value(x, null_value):
        return Estimate(x.mean(), p_value=stats.ttest_1samp(x, null_value).pvalue)

    words = {"dgp": sample, "estimator": [t_test], "replications": 4000, "out": "a"}
    for level, null_value in (0.95, 0), (0.8, 0.2):
        results = run(**words, level=level, null_value=null_value)
        rows, critical = table(results).loc["t_test"], stats.t.ppf((1 + level) / 2, 11)
        law = stats.nct(11, (0.5 - null_value) * 12**0.5)
        exact = {"rejection": law.sf(critical) + law.cdf(-critical), "coverage": level}
        for name, value in (exact | {"bias": 0, "rmse": 12**-0.5, "se_ratio": 1}).items():
            assert abs(rows.value[f"{name}[mean]"] - value) < 3 * rows.mcse[f"{name}[mean]"]
    assert (results.computed, results.main_metric) == (0, "rmse[mean]")
    assert "wmse" not in results.metrics
    both = run(dgp=sample, estimator=[t_test, by_p_value], replications=100, null_value=0.2)
    assert both.summary.query("metric == 'rejection[mean]'").value.nunique() == 1


def test_robust_intervals_cover_as_those_of_statsmodels_do(run):
    kinds = "hc0", "hc1", "hc2", "hc3"
    methods = {kind: OLS(errors=kind) for kind in kinds}
    for kind in kinds:
        methods[kind.upper()] = lambda X, y, kind=kind: sm.OLS(y, sm.add_constant(X)).fit(
            cov_type=kind
        )
    words = "dgp=sparse dgp.n=25 dgp.p=5 dgp.noise=heteroskedastic dgp.noise.h=1 coefficients=[1]"
    value = table(run(*words.split(), estimator=methods, replications=150)).value
    for kind in kinds:
        shared = ["coverage[1]", "length[1]", "se_ratio[1]", "wmse", "prediction_risk"]
        assert_allclose(value[kind][shared], value[kind.upper()][shared], rtol=1e-9)
    assert value["hc0", "coverage[1]"] < value["hc3", "coverage[1]"]


def test_a_weak_instrument_leaves_a_median_bias_and_a_mean_with_no_error(run):
    def weak(rng, n=100):
        z, v, e = rng.normal(size=(3, n))
        x = 0.1 * z + v
        return Draw({"y": x + 0.8 * v + 0.6 * e, "x": x, "z": z}, {"slope": 1})

    def iv(y, x, z):
        return z @ y / (z @ x)

    results = run(dgp=weak, estimator=[iv], replications=3000, measures=["median_bias"])
    rows = table(results).loc["iv"]
    # Given z, the error is u / (0.1·|z| + v), for standard normals u and v of correlation 0.8.
    rng = np.random.default_rng(0)
    v, e = rng.normal(size=(2, 10**6))
    median = np.median((0.8 * v + 0.6 * e) / (0.1 * rng.chisquare(100, 10**6) ** 0.5 + v))
    assert (
        abs(rows.value["median_bias[slope]"] - median) < 3 * rows.mcse["median_bias[slope]"] < 0.1
    )
    assert rows.mcse["bias[slope]"] == rows.mcse["rmse[slope]"] == np.inf
    assert "A few draws dominate the bias[slope] of iv" in results.notes[0]


def test_a_data_frame_keeps_its_names_and_a_statsmodels_result_is_understood(run):
    def frame(rng):
        x, e, slope = *rng.normal(size=(2, 15)), rng.normal()
        return Draw(pd.DataFrame({"x": x, "wage": 2 + slope * x + e}), {"x": slope, "Intercept": 2})

    def formula(data):
        return smf.ols("wage ~ x", data).fit()

    def columns(wage, x):
        fit = stats.linregress(x.to_numpy(), wage.to_numpy())
        return {"x": Estimate(fit.slope, fit.stderr, df=13), "r2": fit.rvalue**2}

    def oracle(truth):
        return truth

    results = run(
        dgp=frame, estimator=[formula, columns, oracle], replications=30, baseline="formula"
    )
    value = table(results).value
    shared = ["bias[x]", "coverage[x]", "length[x]", "rmse_ratio[x]"]
    assert_allclose(value["formula"][shared], value["columns"][shared])
    assert value["oracle", "rmse[x]"] == value["oracle", "rmse[Intercept]"] == 0
    assert [one.oracle for one in results.scenarios[0].estimators.values()] == [False, False, True]
    fits = results.replications(estimator="columns")
    assert fits["truth[x]"].nunique() == 30 and 0 < value["columns", "r2"] < 1
    assert_allclose(fits["t[x]"], (fits["estimate[x]"] - fits["truth[x]"]) / fits["se[x]"])


def test_coefficients_are_matched_to_columns_by_name(run):
    def named(rng):
        X = pd.DataFrame(rng.normal(size=(30, 3)), columns=["a", "b", "c"])
        beta = pd.Series({"c": 0.0, "b": 2.0, "a": 1.0})
        return Draw({"X": X, "y": X @ beta + rng.normal(size=30)}, {"beta": beta}, sigma=1)

    def shuffled(X, y):
        return pd.Series(OLS().fit(X, y).coef, X.columns)[["c", "a", "b"]]

    def short(X, y):
        return sm.OLS(y, sm.add_constant(X[["b", "a"]])).fit()

    results = run(dgp=named, estimator=["ols", "oracle_ols", shuffled, short], replications=5)
    assert_allclose(results.estimates("shuffled"), results.estimates("ols"))
    assert_allclose(results.estimates("short"), results.estimates("oracle_ols"), atol=1e-12)


def test_a_method_can_take_the_studys_folds_and_validation_rows(run):
    def own_cv(X, y, folds):
        return Lasso("cv", folds=folds).fit(X, y)

    def own_validation(X, y, validation):
        return Lasso("validation").fit(X, y, validation=(validation["X"], validation["y"]))

    methods = {"cv": Lasso("cv"), "a": own_cv, "val": Lasso("validation"), "b": own_validation}
    results = run(dgp="sparse", estimator=methods, replications=5)
    assert results.estimates("a").equals(results.estimates("cv"))
    assert results.estimates("b").equals(results.estimates("val"))


def regression(rng, intercept=0, redraw=False):
    X, beta = 1 + rng.normal(size=(40, 2)), rng.normal(size=2) if redraw else [1, 0]
    return X, intercept + X @ beta + rng.normal(size=40), beta


def test_a_users_dgp_gives_validation_rows_unless_its_truth_changes(run):
    methods = {"ols": OLS(), "val": Lasso("validation")}
    results = run(
        dgp=regression, estimator=methods, replications=3, grid={"dgp.redraw": [False, True]}
    )
    assert results.failures.empty and results.skips.index.tolist() == [1]
    assert "another truth" in results.skips.reason.item()


@pytest.mark.parametrize(
    ("dgp", "method", "message"),
    [
        (regression, lambda X, y: (1.0, 0.1), "pair.*np.array.*Estimate"),
        (regression, lambda X, y: np.ones(3), "3 numbers for beta.*Leave out the intercept"),
        (regression, lambda X, y: None, "returned None"),
        (regression, lambda X, y: {"Beta": np.ones(2)}, "no estimand.*Did you mean 'beta'"),
        (regression, lambda X, y: {"beta": X[0], "wmse": 1}, "'wmse', which is taken"),
        (regression, lambda X, y, cut: X[0], "takes cut, which the data do not hold"),
        (sample, lambda z: 0.0, "takes z.*The choices are x, data"),
        (sample, lambda x: Estimate(0, -1), "negative standard error"),
        (sample, lambda x: Estimate(0, low=-1), "one end of an interval"),
        (sample, lambda x: "0.5", "does not hold real numbers"),
    ],
)
def test_a_mistake_stops_the_run_at_the_first_draw_with_its_remedy(run, here, dgp, method, message):
    with pytest.raises(InputError, match=f"In mine: .*{message}"):
        run(dgp=dgp, estimator={"mine": method}, out="a")
    assert not list(here.glob("a/store/*/*.parquet"))


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"weight": "identity"}, "weight has no effect without a vector"),
        ({"measures": ["median_bais"]}, None),
        ({"measures": ["sdd"]}, "Did you mean 'sd'"),
        ({"measures": ["exact_support"]}, "needs a regression"),
        ({"measures": ["relative_precision"]}, "baseline"),
    ],
)
def test_a_setting_that_can_have_no_effect_is_never_silent(run, values, message):
    if message is None:  # the method might have returned a number of that name
        assert (
            "median_bais" in run(dgp=sample, estimator=[t_test], replications=2, **values).notes[0]
        )
        return
    with pytest.raises(InputError, match=message):
        run(dgp=sample, estimator=[t_test], **values)


def test_a_stored_interval_serves_no_other_level(run):
    def fixed(x):
        return Estimate(x.mean(), low=x.mean() - 1, high=x.mean() + 1)

    def told(x, level):
        return Estimate(x.mean(), low=x.mean() - level, high=x.mean() + level)

    words = {"dgp": sample, "replications": 4, "out": "a"}
    run(**words, estimator=[fixed, told])
    with pytest.raises(InputError, match=r"fixed gives its own interval.*parameter named level"):
        run(**words, estimator=[fixed], level=0.9)
    results = run(**words, estimator=[told], level=0.9)
    assert results.computed == 4 and table(results).value["told", "length[mean]"] == pytest.approx(
        1.8
    )


def test_each_value_of_a_swept_metric_option_is_scored_from_one_set_of_fits(run):
    def scaled(estimate, truth, by=1):
        return by * (estimate - truth)

    grid = {"metrics.scaled.by": [1, 2]}
    results = run(dgp=sample, estimator=[t_test], metrics=[scaled], grid=grid, replications=20)
    value = results.summary.set_index("metric").value
    assert results.computed == 20
    assert_allclose(value["scaled"], [1, 2] * value["bias[mean]"])


def test_any_regressor_competes_on_prediction_risk_and_a_linear_one_on_wmse_too(run):
    methods = {
        "ols": OLS(),
        "slopes": lambda X, y: OLS().fit(X, y).coef,
        "pipeline": make_pipeline(StandardScaler(), PCA(), LinearRegression()),
        "pls": PLSRegression(5),
        "quadratic": make_pipeline(PolynomialFeatures(2), LinearRegression()),
        "forest": RandomForestRegressor(5),
        "mean": DummyRegressor(),
    }
    results = run("dgp=sparse", "dgp.p=5", estimator=methods, replications=25, baseline="ols")
    value = table(results).value
    assert results.failures.empty and results.main_metric == "prediction_risk"
    for label in "slopes", "pipeline", "pls":
        assert_allclose(value[label][["wmse", "prediction_risk_ratio"]], [value["ols", "wmse"], 1])
    assert not {"quadratic", "forest"} & set(value[:, "wmse"].index)
    assert value["forest", "prediction_risk"] > value["quadratic", "prediction_risk"]
    signal = (0.5 ** abs(np.subtract.outer(range(5), range(5)))).sum()
    assert value["mean", "prediction_risk"] == pytest.approx(signal + (signal + 1) / 100, rel=0.03)


def test_prediction_risk_holds_the_intercepts_error_and_never_the_studys_weight(run):
    rows = (np.random.default_rng(0).normal(size=(30, 3)) + 5).tolist()
    dgp = simstudy.Regression(x=simstudy.GivenX(rows), beta=simstudy.Sparse(2))
    row = table(run(dgp=dgp, estimator=["ols"], replications=4000, weight=[9, 9, 9])).loc["ols"]
    assert abs(row.value["prediction_risk"] - 4 / 30) < 3 * row.mcse["prediction_risk"]


def test_a_users_dgp_gives_test_rows_only_when_they_are_needed(run):
    words = {"dgp": regression, "replications": 300, "out": "a"}
    assert "prediction_risk" not in run(**words, estimator=["ols"]).metrics
    results = run(**words, estimator={"ols": OLS(), "mean": DummyRegressor()})
    rows = table(results).xs("prediction_risk", level="metric")
    exact = [1 / 40 + 41 / 40 * 2 / 36, 1 + 2 / 40]
    assert results.computed == 300 and (abs(rows.value - exact) < 3 * rows.mcse).all()
    with pytest.raises(InputError, match="Leave the intercept out of y"):
        run("dgp.intercept=1", **words, estimator=["ols"], measures=["prediction_risk"])


def test_built_in_fits_are_made_again_only_for_what_was_not_kept(run, monkeypatch):
    def computed(*words):
        words = "dgp=sparse", "estimator=[ols,lasso_cv]", "replications=20", *words
        results = run(*words, out="a")
        pd.testing.assert_frame_equal(results.summary, run(*words).summary, rtol=1e-12)
        return results.computed

    assert computed("coefficients=[1]") == 40
    assert computed("coefficients=[1]", "weight=identity", "level=0.5") == computed() == 0
    assert computed("coefficients=[2]") == 20  # OLS, for that standard error
    fixed = "dgp.fixed_x=true"
    assert computed(fixed) == computed(fixed, "weight=identity") == 40
    assert (
        computed(fixed, "keep_estimates=true") == 40 and computed(fixed, f"weight={[2] * 20}") == 0
    )
    monkeypatch.setattr("simstudy.engine.compute.MOST_KEPT", 1000)
    assert computed("seed=2") == computed("seed=2", "weight=identity") == 40
    results = run("dgp=sparse", replications=20)
    assert "only their scores are kept" in results.notes[0]
    with pytest.raises(InputError, match="keep_estimates=true"):
        results.estimates("ols")
