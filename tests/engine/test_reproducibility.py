import os
import subprocess
import sys

import numpy as np
import pytest

import simstudy
from simstudy.engine import schedule

STUDIES = [
    "dgp.p=10,120 estimator=[ols,ridge_loo,lasso_cv,post_lasso_cv] replications=70 baseline=ols",
    "dgp.fixed_x=true dgp.n=400 estimator=[ols,ridge_loo] replications=700 coefficients=[1]",
    "dgp=normal_means dgp.K=4,48 dgp.rho=0.3 replications=60000",
]


def csv(results):
    return (results.folder / "summary.csv").read_bytes()


@pytest.mark.parametrize("words", STUDIES)
def test_how_the_work_is_shared_out_changes_no_digit(run, monkeypatch, words):
    alone = csv(run(*words.split()))
    assert csv(run(*words.split(), jobs=2)) == alone
    monkeypatch.setattr(schedule, "TASK_CELLS", 500)
    assert csv(run(*words.split())) == alone


def test_newly_compiled_kernels_give_the_digits_of_cached_ones(here, run):
    words = "dgp.p=10,120", "estimator=[lasso_cv,elastic_net_cv,best_subset]", "replications=5"
    command = [sys.executable, "-m", "simstudy", "run", *words, "plot=false", "--jobs", "1"]
    for out in "compiled", "cached":
        environment = os.environ | {"NUMBA_CACHE_DIR": str(here / "kernels")}
        subprocess.run([*command, "--out", out], env=environment, check=True, capture_output=True)
    assert csv(simstudy.load("compiled")) == csv(simstudy.load("cached")) == csv(run(*words))


def test_a_scenario_depends_on_nothing_but_itself_and_the_seed(run):
    def numbers(*words):
        summary = run(*words, replications=30).summary
        rows = summary[(summary["dgp.p"] == 12) & (summary.estimator == "lasso_cv")]
        return rows[["value", "mcse"]].to_numpy().tolist()

    first = numbers("dgp.p=12,20", "estimator=[lasso_cv]")
    assert numbers("dgp.p=30,20,12", "estimator=[post_lasso_cv,ridge_loo,lasso_cv]") == first
    assert numbers("dgp.p=12,20", "estimator=[lasso_cv]", "seed=2") != first


def test_an_unruly_method_harms_neither_the_others_nor_reproducibility(run):
    def unruly(X, y):
        X[:], y[:] = 0, 0
        noise = np.random.standard_normal(X.shape[1])
        np.random.seed(0)
        np.seterr(all="raise")
        return noise

    state = np.random.get_state()[1].tolist(), np.geterr()
    both = {"unruly": unruly, "ols": simstudy.OLS()}
    results = run(estimator=both, dgp="sparse", replications=40)
    assert (np.random.get_state()[1].tolist(), np.geterr()) == state
    assert results.replications(estimator="unruly").wmse.nunique() == 40
    assert csv(run(estimator=both, dgp="sparse", replications=40, jobs=2)) == csv(results)
    alone = run(estimator={"ols": simstudy.OLS()}, dgp="sparse", replications=40).summary
    assert alone.equals(results.summary.query("estimator == 'ols'"))


def test_a_users_method_runs_before_the_next_draw_is_made(run):
    latest = {}

    def dgp(rng):
        latest["mean"] = rng.normal()
        return simstudy.Draw({"x": np.zeros(1)}, truth={"mean": latest["mean"]})

    summary = run(dgp=dgp, estimator={"peek": lambda x: latest["mean"]}, replications=70).summary
    assert summary.query("metric == 'rmse[mean]'").value.item() == 0
