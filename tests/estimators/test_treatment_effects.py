"""The estimators of a treatment effect, against hdm, DoubleML and statsmodels."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from sklearn import linear_model
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestRegressor
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline

import simstudy as ss
from simstudy.config import load_study
from simstudy.core.truth import Tail, Truth

MANUAL = Path(__file__).parents[2] / "docs/treatment-effects.md"
FEASIBLE = [
    ss.SingleSelection(),
    ss.DoubleSelection(),
    ss.PartiallingOut(),
    ss.DML(),
    ss.LongRegression(),
]
DGP = ss.Treatment(n=120, p=30, r2_d=0.6, r2_y=0.8, beta=ss.PolynomialDecay(1))
FOLDS = np.random.default_rng(0).permutation(120) % 4
CLUSTERS = np.arange(120) // 4
FOREST = RandomForestRegressor(5, max_depth=3, random_state=0)
TUNED = ss.Tuned(KNeighborsRegressor(), over={"n_neighbors": [3, 20]}, folds=3)


def each(methods):
    return pytest.mark.parametrize("method", methods, ids=lambda method: type(method).__name__)


def draw(dgp=DGP, replication=0):
    return dgp.draw(dgp.truth(1), 1, replication).data


@pytest.fixture
def Xyd():
    sample = draw()
    return sample.X + 2, sample.y + 5, sample.d - 3


def pair(estimate):
    return estimate.value, estimate.se


def test_hdm_on_the_growth_data(reference):
    growth = pd.read_csv(reference("hdm_GrowthData.csv"))
    data = growth.iloc[:, 3:], growth.Outcome, growth.gdpsh465
    double = ss.DoubleSelection(errors="hc0").fit(*data)
    assert double.value == pytest.approx(-0.0500058545, abs=1e-10)
    assert double.se * np.sqrt(90 / (90 - 7 - 1)) == pytest.approx(0.0157913799, abs=1e-10)
    partial = ss.PartiallingOut(errors="homoskedastic").fit(*data)
    assert pair(partial) == pytest.approx((-0.0498114653, 0.0139363584), abs=1e-10)


def double_ml(X, y, d, learner):
    import doubleml

    data = doubleml.DoubleMLData.from_arrays(X, y, d)
    model = doubleml.DoubleMLPLR(data, learner, learner, draw_sample_splitting=False)
    model.set_sample_splitting(
        [(np.flatnonzero(k != FOLDS), np.flatnonzero(k == FOLDS)) for k in range(4)]
    )
    model.fit()
    return model.coef[0], model.se[0]


def ridge_slopes(X, y):
    return linear_model.Ridge(9).fit(X, y).coef_


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning")
@pytest.mark.parametrize(
    ("options", "learner"),
    [
        ({}, ss.as_sklearn(ss.PostLasso("plugin"))),
        ({"learner": ss.Lasso("cv", folds=5)}, ss.as_sklearn(ss.Lasso("cv", folds=5))),
        ({"learner": ss.Ridge(9, standardize=False)}, linear_model.Ridge(9)),
        ({"learner": linear_model.Lasso(0.1)}, linear_model.Lasso(0.1)),
        ({"learner": ridge_slopes}, linear_model.Ridge(9)),
        ({"learner": FOREST}, FOREST),
        ({"learner": TUNED}, ss.as_sklearn(TUNED)),
    ],
    ids=["default", "cross-validated", "ridge", "scikit-learn", "function", "forest", "tuned"],
)
def test_doubleml_on_the_same_folds_and_learner(Xyd, options, learner):
    ours = ss.DML(folds=FOLDS, errors="hc0", **options).fit(*Xyd)
    assert pair(ours) == pytest.approx(double_ml(*Xyd, learner), rel=1e-9)


@pytest.mark.parametrize(
    ("errors", "clusters", "settings"),
    [
        ("robust", None, {"cov_type": "HC3"}),
        ("hc1", None, {"cov_type": "HC1"}),
        ("homoskedastic", None, {}),
        ("hc1", CLUSTERS, {"cov_type": "cluster", "cov_kwds": {"groups": CLUSTERS}}),
    ],
)
@pytest.mark.parametrize("penalty", ["plugin", "cv", 30])
def test_each_is_the_regression_that_defines_it(Xyd, penalty, errors, clusters, settings):
    X, y, d = Xyd
    refit_y, refit_d = (ss.PostLasso(penalty).fit(X, z, clusters=clusters) for z in (y, d))
    single = ss.Lasso(penalty, weights=[0] + [1] * 30).fit(np.c_[d, X], y, clusters=clusters)
    either = (refit_y.coef != 0) | (refit_d.coef != 0)
    for method, response, columns in [
        (ss.SingleSelection(penalty), y, np.c_[d, X[:, single.coef[1:] != 0]]),
        (ss.DoubleSelection(penalty), y, np.c_[d, X[:, either]]),
        (ss.PartiallingOut(penalty), y - refit_y.predict(X), d - refit_d.predict(X)),
        (ss.LongRegression(), y, np.c_[d, X]),
        (ss.LongRegression(columns=[]), y, d),
    ]:
        ols = sm.OLS(response, sm.add_constant(columns)).fit(**settings)
        ours = replace(method, errors=errors).fit(X, y, d, clusters=clusters)
        assert pair(ours) == pytest.approx((ols.params[1], ols.bse[1]), rel=1e-9)


@pytest.mark.parametrize("rule", [*ss.Lasso().accepted_rules])
def test_every_rule_tunes_each_equation_on_its_own_data(rule):
    truth, sample = DGP.truth(1), draw()
    X, y, d, new = sample.X, sample.y, sample.d, sample.validation

    def selected(columns, response, truth, further, **options):
        lasso = ss.Lasso(rule, **options).with_truth(truth)
        further = further if lasso.uses_validation else None
        return lasso.fit(columns, response, seed=1, validation=further).coef != 0

    for_y = selected(X, y, truth.outcome, (new.X, new.y))
    for_d = selected(X, d, truth.treatment, (new.X, new.d))
    further = np.c_[new.d, new.X], new.y
    single = selected(np.c_[d, X], y, truth.structural, further, weights=[0] + [1] * 30)[1:]
    for kind, controls in (ss.DoubleSelection, for_y | for_d), (ss.SingleSelection, single):
        assert kind(rule).skip_reason(truth) is None
        outputs = kind(rule).with_truth(truth).fit_block(sample)
        expected = ss.LongRegression().fit(X[:, controls], y, d)
        assert pair(outputs.estimates["effect"]) == pytest.approx(pair(expected))
        assert outputs.numbers == {"controls": controls.sum()}
    for method in ss.PartiallingOut(rule), ss.DML(rule, folds=3):
        effect = method.with_truth(truth).fit_block(sample).estimates["effect"]
        assert abs(effect.value - 0.5) < 4 * effect.se < 0.5


@each([ss.DoubleSelection("validation"), ss.DML("validation")])
def test_validation_rows_of_a_user_are_matched_by_name(method):
    sample = draw()
    X, new = pd.DataFrame(sample.X).add_prefix("x"), sample.validation
    further = pd.DataFrame(new.X).add_prefix("x").iloc[:, ::-1], new.y, new.d
    own = method.fit(X, sample.y, sample.d, seed=1, validation=further)
    assert pair(own) == pytest.approx(pair(method.fit_block(sample).estimates["effect"]))


def test_a_learner_sees_the_names_of_the_columns(Xyd):
    X, y, d = Xyd
    chosen = make_column_transformer(("passthrough", ["x0", "x2"]))
    by_name = ss.DML(learner=make_pipeline(chosen, linear_model.LinearRegression()))
    expected = ss.DML(learner=ss.OLS(columns=[0, 2])).fit(X, y, d)
    assert pair(by_name.fit(pd.DataFrame(X).add_prefix("x"), y, d)) == pytest.approx(pair(expected))


def test_a_users_dgp_gets_the_same_estimates_as_the_functions_own_data(run):
    def confounded(rng):
        X = pd.DataFrame(rng.normal(size=(60, 4)), columns=list("abce"))
        d = X.a + rng.normal(size=60)
        return ss.Draw({"X": X, "y": 2 * d + X.a + rng.normal(size=60), "d": d}, {"effect": 2.0})

    def by_hand(X, y, d):
        return ss.DoubleSelection().fit(X, y, d)

    methods = {"ours": ss.DoubleSelection(), "own": by_hand, "dml": ss.DML(folds=3)}
    rows = run(dgp=confounded, estimator=methods, replications=5).replications()
    estimates = rows.groupby("estimator", observed=True)["estimate[effect]"].apply(list)
    assert estimates["ours"] == pytest.approx(estimates["own"])
    assert estimates["dml"] == pytest.approx([2] * 5, abs=0.6)


@pytest.mark.parametrize(
    ("name", "call"),
    re.findall(r"^\| `(\w+)` \| `(\w+\(\))`", MANUAL.read_text(encoding="utf-8"), re.MULTILINE),
)
def test_the_manual_gives_each_preset(name, call):
    (scenario,) = load_study(None, ["dgp=treatment", f"estimator={name}"]).scenarios
    assert scenario.estimators == {name: eval(f"ss.{call}")}
    assert scenario.dgp == ss.Treatment(n=100, p=200)


def test_dml_holds_out_whole_clusters_and_sums_their_scores(Xyd):
    X, y, d = Xyd
    seen = []

    def no_slopes(X, y):
        seen.append(np.isin(Xyd[0][:, 0], X[:, 0]))
        return np.zeros(30)

    ours = ss.DML(learner=no_slopes, folds=3, errors="hc0").fit(X, y, d, clusters=CLUSTERS)
    u, v = y.copy(), d.copy()
    for kept in seen[::2]:
        assert not set(CLUSTERS[kept]) & set(CLUSTERS[~kept])
        u[~kept] -= y[kept].mean()
        v[~kept] -= d[kept].mean()
    scores = np.bincount(CLUSTERS, v * (u - (v @ u) / (v @ v) * v))
    assert pair(ours) == pytest.approx((v @ u / (v @ v), np.linalg.norm(scores) / (v @ v)))


@each(FEASIBLE)
def test_units_and_origins_do_not_matter(Xyd, method):
    X, y, d = Xyd
    moved = method.fit(X * np.logspace(-6, 6, 30), 1e5 * y + 7, 1e-4 * d + 1)
    assert_allclose(pair(moved), 1e9 * np.array(pair(method.fit(X, y, d))), rtol=1e-7)


@each([*FEASIBLE, ss.OracleControls(), ss.DoubleSelection("cv")])
def test_a_fit_does_not_depend_on_the_estimators_before_it(method):
    method, used = method.with_truth(DGP.truth(1)), draw()
    for other in [*FEASIBLE, ss.PartiallingOut("1se")]:
        other.fit_block(used)
    after, alone = (method.fit_block(sample).estimates["effect"] for sample in (used, draw()))
    assert pair(after) == pair(alone)


@each(FEASIBLE)
def test_a_constant_or_collinear_treatment_is_refused(Xyd, method):
    X, y, _ = Xyd
    for d, message in [
        (np.full(120, 0.1), "d is constant"),
        (3 - 2 * X[:, 7], "collinear with column 7"),
        (X @ np.arange(30), "collinear with the controls"),
    ]:
        with pytest.raises(ss.InputError, match=message):
            method.fit(X, y, d)
    with pytest.raises(ss.FitError, match="d is constant"):
        method.fit_block(replace(draw(), d=np.ones(120)))


@each([ss.DoubleSelection(), ss.PartiallingOut(), ss.DML()])
def test_a_treatment_that_few_of_many_controls_add_up_to_is_refused(method):
    sample = draw(ss.Treatment())
    with pytest.raises(ss.FitError, match="collinear with the controls"):
        method.fit(sample.X, sample.y, sample.X[:, 3] + sample.X[:, 9])


@each([ss.SingleSelection(1e-3), ss.DoubleSelection(1e-3), ss.PartiallingOut(1e-3)])
def test_a_selection_that_fits_every_row_is_refused(method):
    with pytest.raises(ss.FitError, match="fits every row"):
        method.fit_block(draw(ss.Treatment(n=20, p=60)))


def test_dml_needs_two_clusters_to_train_on(Xyd):
    with pytest.raises(ss.FitError, match="single row or cluster"):
        ss.DML("cv").fit(*Xyd, clusters=CLUSTERS % 2)


def test_collinear_controls_do_no_harm(Xyd):
    X, y, d = Xyd
    padded = ss.LongRegression().fit(np.c_[X, X[:, :3], np.ones(120)], y, d)
    assert pair(padded) == pytest.approx(pair(ss.LongRegression().fit(X, y, d)))


def test_the_oracle_takes_the_columns_that_either_equation_needs():
    truth = ss.Treatment(r2_d=0.9, r2_y=0.1).truth(1)
    for_y, for_d = (ss.OracleOLS().with_truth(t).columns for t in (truth.outcome, truth.treatment))
    assert set(for_y) < set(for_d)
    assert ss.OracleControls().with_truth(truth).columns == for_d


def test_an_oracle_learner_is_told_each_equation():
    dgp = ss.Treatment(beta=ss.Sparse(2), r2_y=0)
    told = ss.DML(learner=ss.OracleOLS(), folds=5).with_truth(dgp.truth(1))

    def by_hand(X, y):  # the reduced form has no controls
        is_outcome = np.isin(y, draw(dgp).y).all()
        return ss.OLS(columns=[] if is_outcome else [0, 1]).fit(X, y)

    fits = (m.fit_block(draw(dgp)) for m in (told, ss.DML(learner=by_hand, folds=5)))
    assert_allclose(*(pair(fit.estimates["effect"]) for fit in fits))


def test_where_they_apply():
    own = Truth(others={"effect": 1.0}, treatment_shape=(50, 10))
    assert not any(method.skip_reason(own) for method in FEASIBLE)
    assert all("estimand named effect" in m.skip_reason(ss.Regression().truth(1)) for m in FEASIBLE)
    for oracle in ss.OracleControls(), ss.DML(learner=ss.OracleOLS()):
        assert "true coefficients" in oracle.skip_reason(own)
    assert "n − 2" in ss.LongRegression().skip_reason(ss.Treatment().truth(1))
    assert "n = 90" in ss.DML(learner=ss.OLS()).skip_reason(ss.Treatment(p=95).truth(1))


def test_the_long_regression_has_the_tails_of_a_t_variable():
    tails = [ss.LongRegression().tail(ss.Treatment(p=p).truth(1)) for p in (94, 95, 97)]
    assert tails == [Tail.LIGHT, Tail.NO_VARIANCE, Tail.NO_MEAN]


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda X, y, d: ss.DoubleSelection("plugn"), "Did you mean 'plugin'"),
        (lambda X, y, d: ss.DML("cv", learner=ss.Ridge()), "penalty has no effect"),
        (lambda X, y, d: ss.DML(learner="ridge"), "learner is 'ridge'"),
        (lambda X, y, d: ss.DML(learner=ss.Ridge), "learner is a class"),
        (lambda X, y, d: ss.DML(folds=[1, 2]).fit(X, y, d), "folds has 2 labels"),
        (lambda X, y, d: ss.DML().fit(X, y, d[1:]), "d has 119 values"),
        (lambda X, y, d: ss.DML().fit(pd.DataFrame(X), y, pd.Series(d)[::-1]), "X and d hold"),
        (lambda X, y, d: ss.DML("validation").fit(X, y, d), r"validation=\(X, y, d\)"),
        (lambda X, y, d: ss.DoubleSelection("oracle").fit(X, y, d), "needs the truth"),
        (lambda X, y, d: ss.DML().fit(X, y, d, validation=(X, y, d)), "validation has no effect"),
        (lambda X, y, d: ss.OracleControls().fit(X, y, d), "needs the truth"),
        (lambda X, y, d: ss.LongRegression(columns=[30]).fit(X, y, d), "counts from 0"),
        (lambda X, y, d: ss.SingleSelection(ss.Lasso(weights=[1])).fit(X, y, d), "30 controls"),
    ],
)
def test_mistakes_are_named(Xyd, attempt, message):
    with pytest.raises(ss.InputError, match=message):
        attempt(*Xyd)
