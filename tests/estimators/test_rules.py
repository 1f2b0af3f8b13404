"""Every tuning rule, against fitting each candidate on its own and scoring it by hand."""

from dataclasses import replace
from math import comb

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import simstudy as ss
from simstudy.core.fits import Curve
from simstudy.estimators import rules
from simstudy.solvers.sparse.path import SparsePath

GRID = (300.0, 100.0, 50.0, 20.0, 8.0, 3.0, 1.0, 0.2)
GENERAL = ["cv", "1se", "validation", "oracle", "aic", "bic", "ebic", "gcv"]
DESIGNS = {
    "tall": ss.Regression(n=40, p=6, x=ss.AR1(0.6), snr=2, beta=ss.Sparse(3), validation=25),
    "dense": ss.Regression(n=24, p=15, snr=400, beta=ss.Sparse(15)),
    "wide": ss.Regression(n=24, p=36, snr=6, beta=ss.Sparse(3)),
}


def plain(kind, **options):
    """Fit at a fixed setting to columns that are already scaled, on a share of all the rows."""

    def fit(Z, y, setting, share, intercept):
        scaled = {k: v * share if k == "ridge_penalty" else v for k, v in options.items()}
        method = kind(setting * share, **scaled, intercept=intercept, standardize=False)
        return method.fit(Z, y)

    return fit


def subset(kind):
    def fit(Z, y, size, share, intercept):
        return kind(size=min(size, len(y) - intercept), intercept=intercept).fit(Z, y)

    return fit


def ridge_df(Z, l2):
    return np.trace(np.linalg.solve(Z.T @ Z + l2 * np.eye(Z.shape[1]), Z.T @ Z))


def counted(Z, penalty):
    return Z.shape[1]


# For each method: how to tune it, and for each family how to fit it and its df on a support.
METHODS = {
    "ridge": (ss.Ridge, [(plain(ss.Ridge), ridge_df)]),
    "lasso": (ss.Lasso, [(plain(ss.Lasso), counted)]),
    "net": (
        lambda *a, **k: ss.ElasticNet(*a, ridge_weight=[0.1, 0.6], **k),
        [
            (plain(ss.ElasticNet, ridge_weight=w), lambda Z, at, w=w: ridge_df(Z, w * at))
            for w in (0.1, 0.6)
        ],
    ),
    "rescaled_net": (
        lambda *a, **k: ss.ElasticNet(*a, ridge_weight=0.3, rescale=True, **k),
        [
            (
                plain(ss.ElasticNet, ridge_weight=0.3, rescale=True),
                lambda Z, at: ridge_df(Z, 0.3 * at) * (1 + 0.3 * at / len(Z)),
            )
        ],
    ),
    "corrected_net": (
        lambda *a, **k: ss.ElasticNet(*a, ridge_penalty=[0, 2, 20], rescale=True, **k),
        [
            (
                plain(ss.ElasticNet, ridge_penalty=l2, rescale=True),
                lambda Z, at, l2=l2: ridge_df(Z, l2) * (1 + l2 / len(Z)),
            )
            for l2 in (0, 2, 20)
        ],
    ),
    "relaxed": (
        lambda *a, **k: ss.RelaxedLasso(*a, gamma=[0, 0.4, 1], **k),
        [(plain(ss.RelaxedLasso, gamma=gamma), counted) for gamma in (0, 0.4, 1)],
    ),
    "adaptive": (ss.AdaptiveLasso, None),
    "stepwise": (ss.Stepwise, [(subset(ss.Stepwise), counted)]),
    "best_subset": (ss.BestSubset, [(subset(ss.BestSubset), counted)]),
}


def adaptive_family(Z, y, intercept):
    first = ss.OLS if 2 * Z.shape[1] < len(y) else ss.Ridge
    b = first(intercept=intercept, standardize=False).fit(Z, y).coef
    return [(plain(ss.Lasso, weights=1 / np.abs(b)), counted)]


def by_hand(rule, families, settings, data, truth, folds, intercept, selects):
    """Return the chosen slopes and the lowest score."""
    X, y, (n, p) = data.X, data.y, data.X.shape
    sd, centre = X.std(axis=0), X.mean(axis=0) * intercept
    Z, rows = (X - centre) / sd, []
    for family, (fit_at, df_of) in enumerate(families):
        for setting in settings:
            fit = fit_at(Z, y, setting, 1, intercept)
            ssr, k = np.sum((y - fit.predict(Z)) ** 2), np.count_nonzero(fit.coef)
            df, se = df_of(Z[:, fit.coef != 0], setting) + intercept, 0
            if rule in ("cv", "1se"):
                means = []
                for held in (folds == fold for fold in range(4)):
                    refit = fit_at(Z[~held], y[~held], setting, 0.75, intercept)
                    means.append(np.mean((y[held] - refit.predict(Z[held])) ** 2))
                score, se = np.mean(means), stats.sem(means)
            elif rule == "validation":
                new = data.validation
                score = np.mean((new.y - fit.predict((new.X - centre) / sd)) ** 2)
            elif rule == "oracle":
                score = truth.weight.form(fit.coef / sd - truth.coef)
            elif rule == "gcv":
                score = ssr / (1 - df / n) ** 2 if df < n else np.inf
            else:
                score = n * np.log(ssr + 1e-300) + df * (2 if rule == "aic" else np.log(n))
                score += 2 * np.log(comb(p, int(k))) * (rule == "ebic")
            rows.append({"score": score, "se": se, "family": family, "k": k, "df": df, "ssr": ssr})
            rows[-1]["coef"] = fit.coef / sd

    def lowest(rows):
        return min(rows, key=lambda row: row["score"])

    best = lowest(rows)
    if selects and rule in ("aic", "bic", "ebic", "gcv"):
        small, spare = lowest([row for row in rows if row["k"] <= n // 2]), n - p - intercept
        full = np.sum((y - ss.Ridgeless(intercept=intercept).fit(X, y).predict(X)) ** 2)
        dropped = p + intercept - small["df"]
        rejected = (
            spare >= max(5, n / 10)
            and dropped > 0
            and stats.f.sf((small["ssr"] - full) / dropped / (full / spare), dropped, spare) < 0.01
        )
        best = best if rejected else small
    if rule == "1se":
        same = [row for row in rows if row["family"] == best["family"]]
        return next(r for r in same if r["score"] <= best["score"] + best["se"])["coef"], best[
            "score"
        ]
    return best["coef"], best["score"]


CASES = [
    (name, rule, design)
    for name in METHODS
    for rule in GENERAL
    for design in DESIGNS
    if (name, design) != ("best_subset", "wide")  # too slow
    and not (name == "ridge" and (rule == "ebic" or (design == "wide" and rule in ("aic", "bic"))))
]


@pytest.mark.parametrize(("name", "rule", "design"), CASES)
@pytest.mark.parametrize("intercept", [True, False])
def test_a_rule_picks_what_refitting_every_candidate_picks(name, rule, design, intercept):
    dgp, (kind, families) = DESIGNS[design], METHODS[name]
    truth = dgp.truth(0)
    data = dgp.draw(truth, 0, int(intercept)).data
    (n, p), folds = data.X.shape, np.arange(truth.n) % 4
    options = {"intercept": intercept} | ({"folds": folds} if rule in ("cv", "1se") else {})
    settings = range(min(p, n - intercept) + 1)
    if name not in ("stepwise", "best_subset"):
        settings = options["grid"] = GRID
    families = families or adaptive_family(data.X / data.X.std(axis=0), data.y, intercept)
    fits = kind(rule, **options).with_truth(truth).fit_block(data)
    coef, score = by_hand(rule, families, settings, data, truth, folds, intercept, name != "ridge")
    assert fits.curve.values.min() == pytest.approx(score, rel=1e-6)
    assert_allclose(fits.coef[0], coef, rtol=1e-6, atol=1e-8)


KINDS = [ss.Ridge, ss.Lasso, ss.PostLasso, ss.ElasticNet, ss.RelaxedLasso, ss.AdaptiveLasso]
KINDS += [ss.Stepwise, ss.BestSubset]


@pytest.mark.parametrize("kind", KINDS)
def test_a_new_rule_is_one_class(kind, data, monkeypatch):
    monkeypatch.setitem(rules.RULES, "three", None)  # so that it is forgotten afterwards

    class ThreeDegreesOfFreedom(rules.Rule):
        name = "three"

        def score(self, candidates, settings, data):
            return Curve(settings, np.abs(len(data.X) - candidates.residual_df(settings) - 3))

    fit = kind("three").fit(*data)
    assert fit.curve.values.min() < 0.01
    assert kind in (ss.Ridge, ss.ElasticNet) or np.count_nonzero(fit.coef) == 2


def test_rules_and_methods_on_one_draw_share_one_path(monkeypatch):
    calls = []

    def count(name):
        real = getattr(SparsePath, name)

        def counting(path, penalties, *rest):
            calls.extend([name] * (len(penalties) > 1))
            return real(path, penalties, *rest)

        monkeypatch.setattr(SparsePath, name, counting)

    count("coefficients")
    count("fold_errors")
    dgp = ss.Regression(n=60, p=20)
    truth = dgp.truth(0)
    data = dgp.draw(truth, 0, 0).data
    for rule in GENERAL:
        for method in ss.Lasso(rule), ss.PostLasso(rule), ss.ElasticNet(rule, 0):
            method.with_truth(truth).fit_block(data)
    assert sorted(calls) == ["coefficients", "fold_errors"]


@pytest.mark.parametrize("unit", [1e-6, 100])
@pytest.mark.parametrize(
    ("kind", "rule"), [(k, r) for k in KINDS for r in k().accepted_rules if r != "oracle"]
)
def test_a_fit_that_is_all_by_rule_scales_with_y(kind, rule, unit, data):
    X, y = data

    def slopes(y):
        validation = (X[40:], y[40:]) if rule == "validation" else None
        return kind(rule).fit(X[:40], y[:40], validation=validation).coef

    assert_allclose(slopes(unit * y) / unit, slopes(y), atol=1e-6)


def risk(method, dgp, draws=60):
    truth = dgp.truth(0)
    fits = (method.fit_block(dgp.draw(truth, 0, r).data) for r in range(draws))
    return np.mean([truth.weight.form(fit.coef[0] - truth.coef) for fit in fits])


@pytest.mark.parametrize(
    ("method", "n", "p"),
    [
        *[(m, 100, p) for m in (ss.Stepwise(), ss.Lasso("bic")) for p in (95, 98, 99)],
        *[(ss.BestSubset(), 20, p) for p in (17, 18, 19)],
    ],
)
def test_a_criterion_has_no_cliff_where_the_fit_saturates(method, n, p):
    dgp = ss.Regression(n=n, p=p, beta=ss.Sparse(3))
    assert risk(method, dgp) < 1.5 * risk(method, replace(dgp, p=n + 2))


@pytest.mark.parametrize("method", [ss.Stepwise(), ss.Stepwise("aic"), ss.Lasso("bic")])
def test_the_size_limit_does_not_ruin_a_dense_truth(method):
    dgp = ss.Regression(n=100, p=70, beta=ss.Sparse(70))
    assert risk(method, dgp, 5) < 1.2 * risk(ss.OLS(), dgp, 5)


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("uneven", ["weights", "units"])
def test_the_grid_reaches_the_columns_that_enter_late(seed, uneven):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(100, 6))
    y = X @ [100, 0.5, 0.5, 0, 0, 0] + 0.3 * rng.normal(size=100)
    sizes = np.abs(ss.OLS().fit(X, y).coef)
    if uneven == "weights":
        method = ss.Lasso(weights=1 / sizes)
    else:
        method, X = ss.Lasso(standardize=False), X * sizes
    fit = method.fit(X, y)
    longer = replace(method, grid=fit.curve.penalties[0] * np.logspace(0, -12, 400)).fit(X, y)
    assert fit.coef[:3].all()
    assert fit.curve.values.min() < 1.01 * longer.curve.values.min()


def test_leave_one_out_on_many_rows_is_that_of_refits(problem_of):
    rng = np.random.default_rng(0)
    problem = problem_of(rng.normal(size=(90, 30)), rng.normal(size=90))
    curve = ss.Ridge("loo", grid=[7]).fit(problem.X, problem.y).curve
    assert curve.values[0] == pytest.approx(sum(problem.ridge_errors(7, i) ** 2 for i in range(90)))


def test_validation_columns_are_matched_by_name(data):
    import pandas as pd

    X, y = pd.DataFrame(data[0], columns=list("abcdef")), data[1]
    fits = [
        ss.Lasso("validation").fit(X[:40], y[:40], validation=(rows, y[40:]))
        for rows in (data[0][40:], X[40:][list("fedcba")])
    ]
    assert_array_equal(fits[0].curve.values, fits[1].curve.values)


def test_a_validation_rule_is_skipped_where_there_are_no_such_rows():
    truth = replace(DESIGNS["tall"].truth(0), no_validation="none here")
    assert ss.Lasso("cv").skip_reason(truth) is None
    for method in ss.Stepwise("validation"), ss.PostLasso(ss.ElasticNet("validation")):
        assert method.skip_reason(truth) == "none here"
