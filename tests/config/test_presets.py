import json

import pytest

import simstudy as ss
from simstudy.config import catalogue, load_study
from simstudy.engine.study import Backend


def only(*overrides):
    (scenario,) = load_study(None, overrides).scenarios
    return scenario


def test_the_default_study_takes_p_past_n():
    study = load_study()
    assert (study.name, study.swept, study.arguments) == ("default", ["dgp.p"], ())
    assert study.scenarios[0].dgp.p < study.scenarios[0].dgp.n < study.scenarios[-1].dgp.p
    assert list(study.scenarios[0].estimators) == ["ols", "ridge_loo", "lasso_cv", "post_lasso_cv"]


def test_sparse_vs_dense():
    study = load_study("sparse_vs_dense")
    found = [(s.dgp.beta.s, s.dgp.snr) for s in study.scenarios]
    assert found == [(s, snr) for s in (2, 5, 20, 80) for snr in (0.5, 2, 8)]
    last = study.scenarios[-1]
    assert last.settings == {"dgp.beta.s": 80, "dgp.snr": 8}
    assert last.dgp.p > last.dgp.n
    assert last.replications == 500
    assert list(last.estimators) == ["ridge_loo", "lasso_cv", "post_lasso_cv", "oracle_ols"]
    assert study.aim.startswith("How sparse")
    config = json.loads(json.dumps(study.config, allow_nan=False))
    assert config["grid"] == {"dgp.beta.s": [2, 5, 20, 80], "dgp.snr": [0.5, 2, 8]}
    assert config["dgp"]["n"] == 100
    assert "snr" not in config["dgp"]


def test_a_regression_sweep():
    words = "dgp=sparse dgp.n=100 dgp.p=20,500 dgp.snr=2 estimator=[ols,ridge_loo,lasso_cv]"
    study = load_study(None, [*words.split(), "replications=1000", "seed=1"])
    assert study.name == "sparse"
    assert [s.dgp for s in study.scenarios] == [
        ss.Regression(n=100, p=p, snr=2, x=ss.AR1(0.5), beta=ss.Sparse(5)) for p in (20, 500)
    ]
    expected = {"ols": ss.OLS(), "ridge_loo": ss.Ridge("loo"), "lasso_cv": ss.Lasso("cv")}
    assert study.scenarios[0].estimators == expected


def test_a_normal_means_sweep():
    words = "dgp=normal_means dgp.K=6,12 dgp.noncentrality=0,5,20 estimator=[unshrunk,james_stein]"
    study = load_study(None, words.split())
    assert [s.dgp for s in study.scenarios] == [
        ss.NormalMeans(K=K, noncentrality=size) for K in (6, 12) for size in (0, 5, 20)
    ]
    assert study.scenarios[0].estimators["james_stein"] == ss.SteinRule()


def test_every_estimator_loads_and_is_distinct():
    estimators = only("dgp=sparse", "estimator=glob(*)").estimators
    assert set(estimators) == set(catalogue().groups["estimator"])
    assert len(set(estimators.values())) == len(estimators) >= 22


def test_every_preset_brings_estimators_that_apply():
    for scenario in load_study(None, ["dgp=glob(*)"]).scenarios:
        truth = scenario.dgp.truth(1)
        assert len(scenario.estimators) > 1
        assert not any(e.skip_reason(truth) for e in scenario.estimators.values())


@pytest.mark.parametrize("group", ["dgp/x", "dgp/beta", "dgp/noise"])
def test_every_part_of_a_regression_loads(group):
    needs = {
        "given_covariance": ["dgp.x.covariance=[1,2,3,4,5]"],
        "given_x": ["dgp.x.rows=[[1,2],[3,5],[0,1]]", "dgp.beta.s=1"],
        "given_beta": ["dgp.beta.values=[1,2]"],
        "given_variances": ["dgp.noise.values=[1,2,3]", "dgp.n=3"],
    }
    names = set(catalogue().groups[group]) - {"data_file"}
    dgps = [only("dgp=sparse", f"{group}={name}", *needs.get(name, [])).dgp for name in names]
    assert len({type(getattr(dgp, group[4:])) for dgp in dgps}) == len(names)


def test_a_presets_sizes_give_way_to_given_data():
    given = only("dgp=high_dim", "dgp.x=given_covariance", "dgp.x.covariance=[1,1,2,2,3,3]")
    assert given.dgp.shape == (100, 6)
    assert only("dgp=normal_means", "dgp.theta=[1,2,3]").dgp.size == 3
    with pytest.raises(ss.InputError, match=r"dgp\.K"):
        only("dgp=normal_means", "dgp.theta=[1,2,3]", "dgp.K=6")


def test_backends():
    assert load_study().backend == Backend()
    study = load_study(None, ["backend=dask", "backend.address=tcp://127.0.0.1:8786"])
    assert study.backend == Backend(name="dask", address="tcp://127.0.0.1:8786")


def test_a_preset_that_is_added_or_edited_between_two_studies_counts(write):
    assert only("dgp=sparse").dgp.x.rho == 0.5
    for rho in 0.1, 0.2:
        write("dgp/x/ar1.yaml", f"_target_: simstudy.AR1\nrho: {rho}")
        assert only("dgp=sparse").dgp.x.rho == rho
