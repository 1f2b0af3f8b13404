import re
import sys
from pathlib import Path

import pytest
from hydra import compose, initialize_config_dir
from hydra.core.global_hydra import GlobalHydra

import simstudy as ss
from simstudy.config import catalogue, check_settings, load_study

CLEAN = """\
# A comment
defaults:
  - base_study
  - override dgp: high_dim
  - override dgp/x: equicorrelated
  - override estimator: [ridge, lasso_cv]
  - _self_
aim: Déjà vu
replications: 2000
dgp:
  n: 50
estimator:
  ridge:
    penalty: 3
grid:
  dgp.snr: [0.5, 10]
"""
PLAIN = """\
aim: Déjà vu
dgp: high_dim
dgp.x: equicorrelated
dgp.n: 050
estimator: [ridge: {penalty: 3}, lasso_cv]
replications: 2e3
grid:
  dgp:
    snr: .5, 1e1
"""


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("s.yaml", CLEAN.encode()),
        ("s.yml", PLAIN.encode()),
        ("mes études/étude n°1.YAML", CLEAN.replace("\n", "\r\n").encode("utf-8-sig")),
        ("s.yaml", PLAIN.encode("utf-16")),
        ("s.yaml", CLEAN.replace("override ", "").encode()),
        ("s.yaml", CLEAN.replace("  - base_study\n", "").replace("  - _self_\n", "").encode()),
        ("s.yaml", ("\ufeff# Title\n# @package _global_\n" + CLEAN).encode()),
    ],
)
def test_files_as_people_save_them(write, name, content):
    study = load_study(write(name, content))
    assert (study.name, study.aim) == (Path(name).stem, "Déjà vu")
    assert study.folder == Path(name).resolve().parent
    assert [s.dgp for s in study.scenarios] == [
        ss.Regression(n=50, p=200, snr=snr, x=ss.Equicorrelated(0.5)) for snr in (0.5, 10)
    ]
    assert study.scenarios[0].estimators == {"ridge": ss.Ridge(3), "lasso_cv": ss.Lasso("cv")}
    assert study.scenarios[0].replications == 2000


def test_studies_are_found_by_name(write):
    write("experiments/sparse_vs_dense.yml", "aim: Mine")
    write("here.yaml", "aim: Here")
    write("here/notes.txt", "")
    assert load_study("sparse_vs_dense").aim == catalogue().studies["sparse_vs_dense"] == "Mine"
    assert load_study("here").aim == "Here"
    with pytest.raises(ss.InputError, match="Did you mean 'default'"):
        load_study("defualt")
    with pytest.raises(ss.InputError, match=r"no study file .*elsewhere.default"):
        load_study("elsewhere/default.yaml")


def test_a_study_builds_on_another(write):
    write("more.yaml", "defaults: [sparse_vs_dense, _self_]\ndgp.snr: 4\nestimator: ridge_loo")
    scenarios = load_study("more.yaml").scenarios
    assert [(s.dgp.beta.s, s.dgp.snr) for s in scenarios] == [(s, 4) for s in (2, 5, 20, 80)]
    assert list(scenarios[0].estimators) == ["ridge_loo"]


def test_options_beside_the_study_come_first(write):
    write("a/estimator/ridge.yml", "\ufeff_target_: simstudy.Ridge\npenalty: 7")
    write("a/estimator/five.yaml", "defaults: [lasso_cv, _self_]\nfolds: 5")
    write("a/dgp/tall.yaml", "defaults: [sparse, _self_]\nn: 1e3\nx: independent")
    (scenario,) = load_study(write("a/s.yaml", "dgp: tall\nestimator: [ridge, five]")).scenarios
    assert scenario.estimators == {"ridge": ss.Ridge(7), "five": ss.Lasso("cv", folds=5)}
    assert scenario.dgp == ss.Regression(n=1000, p=20)


def test_labelled_instances(write):
    text = """
        dgp: high_dim
        estimator:
          ridge_0.5: {_target_: simstudy.Ridge, penalty: 0.5}
          Ridge fort: ridge
          lasso_cv: {folds: 5}
        """
    write("s.yaml", text)
    estimators = load_study("s.yaml").scenarios[0].estimators
    assert list(estimators)[-3:] == ["oracle_ols", "ridge_0.5", "Ridge fort"]
    assert estimators["lasso_cv"].folds == 5
    narrowed = load_study("s.yaml", ["estimator=ridge_0.5,ols", "estimator.ridge_0.5.penalty=2"])
    assert narrowed.scenarios[0].estimators == {"ridge_0.5": ss.Ridge(2), "ols": ss.OLS()}


def test_another_preset_keeps_the_studys_options_but_not_its_own_class(write):
    write("s.yaml", "dgp: {n: 50, x: {_target_: simstudy.Equicorrelated, rho: 0.1}}")
    (scenario,) = load_study("s.yaml", ["dgp=high_dim", "dgp/x=ar1"]).scenarios
    assert scenario.dgp == ss.Regression(n=50, p=200, x=ss.AR1(0.5))


def test_yes_and_no_are_names_where_a_name_is_meant(write):
    write("poll.csv", "yes,no,z\n1,2,0\n3,5,1\n4,1,7\n2,2,2\n")
    write("own.py", "def f(X, y, robust): ...")
    text = """
        dgp: {x: data_file, x.path: poll.csv, x.columns: [yes, no], beta.s: 1, fixed_x: yes}
        estimator:
          - on: ols
          - off: {_target_: own.f, robust: no}
        baseline: off
        labels: {on: On}
        plot: no
        """
    study = load_study(write("s.yaml", text))
    (scenario,) = study.scenarios
    assert (list(scenario.estimators), scenario.baseline) == (["on", "off"], "off")
    assert (scenario.dgp.x.columns, scenario.dgp.fixed_x) == (("yes", "no"), True)
    assert scenario.estimators["off"].method.keywords == {"robust": False}
    assert (study.plot, study.presentation) == (False, {"labels": {"on": "On"}})


def test_zipped_axes(write):
    write("s.yaml", 'grid:\n  "dgp.n,dgp.p": [[100, 10], [200, 10], [400, 40]]')
    shapes = [s.dgp.shape for s in load_study("s.yaml").scenarios]
    assert shapes == [(100, 10), (200, 10), (400, 40)]
    shapes = [s.dgp.shape for s in load_study("s.yaml", ["dgp.n=70"]).scenarios]
    assert shapes == [(70, 10), (70, 40)]


def test_a_grid_over_parts_with_their_options(write):
    text = """
        grid:
          dgp.noise: [normal, {_target_: simstudy.StudentT, df: 3}]
          dgp.beta: [{s: 2}, {value: 3}]
        """
    found = [(s.dgp.noise, s.dgp.beta) for s in load_study(write("s.yaml", text)).scenarios]
    patterns = ss.Sparse(2), ss.Sparse(5, 3)
    assert found == [(noise, beta) for noise in (ss.Normal(), ss.StudentT(3)) for beta in patterns]


def test_a_data_file_is_found_from_where_it_is_named(write):
    write("a/données 1.csv", "u,v\n1,2\n3,5\n4,1\n")
    write("données 1.csv", "u,v,w\n1,2,0\n3,5,1\n4,1,7\n2,2,2\n")
    write("a/s.yaml", "dgp: {x: data_file, x.path: données 1.csv, beta.s: 1}")
    assert load_study("a/s.yaml").scenarios[0].dgp.shape == (3, 2)
    assert load_study("a/s.yaml", ["dgp.x.path=données 1.csv"]).scenarios[0].dgp.shape == (4, 3)
    assert load_study("a/s.yaml", ["dgp.n=50"]).scenarios[0].dgp.shape == (50, 2)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("seed: 1\nseed: 2", "s.yaml, line 2: seed is given twice"),
        ("dgp.n: 50\ndgp: {n: 60}", "dgp.n is given twice"),
        ("dgp:\n\tn: 5", "line 2: YAML allows no tabs"),
        ("aim: Lasso: why?", "line 1: a colon is out of place"),
        ("grid:\n  dgp.p: [1, 2\nseed: 1", "from line 2"),
        ("# Nothing yet", "s.yaml is empty"),
        ("seed: 1\nplot:\xa0false\naim: x", "no-break spaces"),
        ("seed:1", "should hold `key: value` lines"),
        ("aim: é".encode("latin-1"), "is not text in UTF-8"),
        ("aim: !!python/object/apply:os.getcwd []", "s.yaml, line 1"),
        ("weight: &a [*a]", "contains itself"),
        ("dgp: {beta: {ss: 1}}", "dgp.beta.ss is not an option"),
        ("estimators: [ols]", "Did you mean 'estimator'?"),
        ("estimator: {ridge: {penalty: 1}}", "ridge, which is not selected"),
        ("estimator: {_target_: simstudy.OLS}", "needs a label"),
        ("dgp.p: [10, 20]", "put it under grid"),
        ("dgp.snr: 0,5", "dgp.snr is '0,5'"),
        ("grid: [dgp.p]", "grid should give each key a list"),
        ("grid: {dgp.p: []}", "dgp.p has an empty sweep"),
        ("grid: {dgp.p: null}", "dgp.p has an empty sweep"),
        ("grid: {dgp.pp: [1]}", "dgp.pp is not an option"),
        ("grid: {dgp.p: [9], 'dgp.n,dgp.p': [[50, 9]]}", "dgp.p is given twice"),
        ("defaults: [override dpg: dense]", "dpg is not a group. Did you mean 'dgp'?"),
        ("defaults: [base_stdy]", "Did you mean 'base_study'?"),
        ("defaults: base_study", "defaults should be a list"),
        ("defaults: [1]", "bad defaults list"),
        ("defaults: [s]", "builds on itself"),
    ],
)
def test_a_bad_file_is_explained(write, content, message):
    with pytest.raises(ss.InputError, match=re.escape(message)):
        load_study(write("s.yaml", content))


def test_aliases_that_multiply_are_refused(write):
    lines = [f"a{i + 1}: &a{i + 1} [{f'*a{i},' * 10}]" for i in range(12)]
    with pytest.raises(ss.InputError, match="use fewer aliases"):
        load_study(write("s.yaml", "\n".join(["a0: &a0 1", *lines])))


def test_a_users_own_hydra_is_left_alone(write, tmp_path):
    path = list(sys.path)
    load_study()
    assert not GlobalHydra.instance().is_initialized()
    write("app/theirs.yaml", "answer: 42")
    with initialize_config_dir(str(tmp_path / "app"), version_base="1.3"):
        assert load_study("sparse_vs_dense").name == "sparse_vs_dense"
        assert compose("theirs").answer == 42
    assert sys.path == path


def test_the_settings_of_a_check(write, tmp_path, monkeypatch):
    write("conf/verify/28.12.yaml", "K: 6\nsizes: [0, 5]\nlimits: {low: 1}\ntwin: ${K}")
    monkeypatch.setattr(check_settings, "CONF", tmp_path / "conf")
    assert check_settings.swept_settings("verify/28.12", ["K=3,4", "limits.low=-.5"], 9) == [
        {"K": K, "sizes": size, "limits.low": -0.5, "twin": K} for K in (3, 4) for size in (0, 5)
    ]
