import random
import warnings
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LassoCV, SGDRegressor
from sklearn.model_selection import GridSearchCV

import simstudy
from simstudy import OLS, InputError, Unshrunk
from simstudy.core.streams import Stream
from simstudy.core.user_code import GlobalGenerators, Role, WatchedGenerators


def garrote(estimate, V):
    t = estimate * (abs(estimate) > 1)
    return np.where(t != 0, t - 0.01 / t, 0)


def test_a_fit_that_warns_is_kept_and_counted(run):
    words = {"dgp": "normal_means", "estimator": [garrote, "unshrunk"], "replications": 1000}
    results = run(**words, keep_estimates=True)
    draws = results.estimates("unshrunk").to_numpy()
    warned = (abs(draws) <= 1).any(axis=1)
    with np.errstate(divide="ignore"):
        losses = (garrote(draws, None) ** 2).sum(axis=1)
    row = results.summary.iloc[0]
    assert (row.replications, row.failures, row.warnings) == (1000, 0, warned.sum())
    assert_allclose(row.value, losses.mean())
    assert "divide by zero" in results.warnings.message.item()
    assert results.replications(0, "garrote").warning.notna().tolist() == warned.tolist()
    strict = run(**words, warnings="fail").summary.iloc[0]
    assert (strict.failures, strict.warnings) == (warned.sum(), 0)


def test_scikit_learns_lasso_loses_no_draw_to_its_warnings(run):
    words = "dgp=high_dim", "dgp.x=equicorrelated", "dgp.x.rho=0.8"
    row = run(*words, estimator={"cv": LassoCV()}, replications=3).summary.iloc[0]
    assert row.replications == 3 and row.warnings > 0


class Noisy(Unshrunk):
    def fit_block(self, data):
        np.log(np.zeros(1))
        return super().fit_block(data)


def test_a_false_alarm_in_a_built_in_fit_changes_no_number(run):
    results = run(dgp="normal_means", estimator={"a": Noisy(), "b": Unshrunk()}, replications=50)
    wmse = results.summary.query("metric == 'wmse'")
    assert wmse.value.nunique() == 1 and wmse.warnings.tolist() == [50, 0]


def test_the_best_is_decided_on_the_draws_in_common(run):
    def choosy(estimate, V):
        return 1.1 * estimate if estimate @ estimate < 4 else 1 / 0

    results = run(dgp="normal_means", estimator=[choosy, "unshrunk"], replications=200)
    risks = results.summary.query("metric == 'wmse'").value.tolist()
    assert risks[0] < risks[1] and list(results.against_best(0)) == ["unshrunk", "choosy"]


SHARED = np.random.default_rng(2024)


def regression(source):
    X = source.normal(size=(10, 2))
    return X, X[:, 0] + source.normal(size=10), [1, 0]


def reseeding(rng):
    np.random.seed(42)
    return regression(np.random)


@pytest.mark.parametrize(
    ("dgp", "message"),
    [
        (lambda rng: regression(SHARED), "other data when it is called again"),
        (lambda rng: regression(np.random.default_rng()), "other data when it is called again"),
        (lambda rng: regression(np.random.default_rng(42)), "same data in every replication"),
        (reseeding, "same data in every replication"),
    ],
)
def test_a_dgp_that_escapes_the_seed_is_refused_before_any_work(run, here, dgp, message):
    with pytest.raises(InputError, match=f"{message}.*argument rng"):
        run(dgp=dgp, estimator=["ols"])
    assert not list(here.iterdir())


@pytest.mark.parametrize(
    "dgp", [lambda rng: regression(np.random), lambda rng: regression(rng.spawn(1)[0])]
)
def test_a_dgp_may_use_the_global_generator_or_spawn_from_its_own(run, dgp):
    assert run(dgp=dgp, estimator=["ols"], replications=30).replications().wmse.nunique() == 30


def test_a_method_gets_a_stream_of_its_own(run):
    def guess(X, y, rng):
        return rng.normal(size=20)

    results = run(dgp="sparse", estimator=[guess], replications=5, jobs=2)
    expected = [Stream.METHOD.generator(1, r).normal(size=20) for r in range(5)]
    assert (results.estimates("guess").to_numpy() == expected).all() and not results.notes


@pytest.mark.parametrize("seed", range(5))
def test_watching_the_global_generators_gives_what_seeding_them_does(seed):
    def failing():
        raise ValueError(np.random.random())

    def nested(generators):
        return lambda: (np.random.random(), generators.call(random.random, 1, 0, Role.TEST))

    def outcomes(generators):
        kinds = [int, np.random.normal, random.random, failing, nested(generators)]
        choices = np.random.default_rng(seed)
        for r in range(60):
            kind, role = choices.choice(5, p=[0.8, *[0.05] * 4]), Role(choices.integers(3))
            try:
                yield generators.call(kinds[kind], 1, r, role)
            except ValueError as error:
                yield error.args

    assert list(outcomes(WatchedGenerators())) == list(outcomes(GlobalGenerators()))


def test_nested_joblib_work_stays_in_the_worker_and_within_the_seed(run):
    def named_backend(X, y):
        return joblib.Parallel(2, "loky")(joblib.delayed(np.random.normal)() for _ in range(20))

    search = GridSearchCV(SGDRegressor(), {"alpha": [1e-4, 1e-1]}, cv=2, n_jobs=2)
    words = {"dgp": "sparse", "estimator": [search, named_backend], "replications": 6}
    first = run(**words)
    assert first.failures.empty and not first.notes
    assert run(**words, jobs=2).summary.equals(first.summary)


def test_two_threads_change_neither_each_others_numbers_nor_the_warning_filters(here):
    def summary(out):
        methods = [lambda X, y: np.random.normal(size=2), OLS()]
        words = {"dgp": lambda rng: regression(np.random), "estimator": methods, "plot": False}
        return simstudy.run(**words, replications=300, out=out, jobs=1).summary

    alone, filters = summary("alone"), list(warnings.filters)
    with ThreadPoolExecutor(2) as threads:
        assert all(one.equals(alone) for one in threads.map(summary, "ab"))
    assert warnings.filters == filters
