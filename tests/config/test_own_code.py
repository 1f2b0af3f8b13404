import json
import re
import sys
from pathlib import Path

import numpy as np
import pytest
from sklearn import linear_model

import simstudy as ss
from simstudy.config import load_study

MODULE = """
    import numpy as np

    def constant(X, y, level=1.0):
        return np.full(X.shape[1], level)

    def needy(X, y, level):
        return np.full(X.shape[1], level)

    def data(rng, n=10):
        X = rng.normal(size=(n, 2))
        return X, X[:, 0], np.array([1.0, 0.0])

    def largest(estimate, truth):
        return abs(estimate - truth).max()
    """
X, y = np.eye(3), np.arange(3.0)


def coefficient(study, label="mine"):
    return study.scenarios[0].estimators[label].method(X, y)[0]


def test_functions_beside_the_study(write):
    write("a/own.py", MODULE)
    text = """
        dgp: {_target_: own.data}
        estimator:
          - mine: {_target_: own.constant}
          - library: {_target_: sklearn.linear_model.Ridge, alpha: 2}
        metrics:
          largest: {_target_: own.largest}
        grid:
          dgp.n: [7, 8]
          estimator.mine.level: [2, 3]
        """
    study = load_study(write("a/s.yaml", text))
    last = study.scenarios[-1]
    assert (last.dgp.truth(1).n, last.estimators["mine"].method(X, y)[0]) == (8, 3)
    assert last.estimators["library"].method.alpha == 2
    assert dict(last.measures.metrics)["largest"].function is sys.modules["own"].largest
    assert sorted(path.name for path in Path("a").iterdir()) == ["own.py", "s.yaml"]
    assert load_study("a/s.yaml", ["dgp=sparse", "dgp.n=30"]).scenarios[0].dgp.shape == (30, 20)


def test_functions_in_the_current_folder(write):
    write("own.py", MODULE)
    words = ["dgp._target_=own.data", "estimator.mine.level=4", "estimator=mine"]
    study = load_study("base_study", [*words, "estimator.mine._target_=own.constant"])
    assert (study.name, coefficient(study)) == ("data", 4)
    assert load_study(None, ["dgp._target_=own.data"]).swept == []
    assert (
        coefficient(
            load_study(write("a/s.yaml", "seed: 2"), ["estimator.mine._target_=own.constant"])
        )
        == 1
    )


@pytest.mark.parametrize("name", ["own", "package/own"])
def test_modules_are_reread_and_do_not_collide(write, name):
    def study(folder, level):
        write(f"{folder}/helper.py", f"LEVEL = {level}")
        write(f"{folder}/{name}.py", "import helper\nf = lambda X, y: [helper.LEVEL] * 3")
        target = f"{name.replace('/', '.')}.f"
        return load_study(write(f"{folder}/s.yaml", f"estimator.mine._target_: {target}"))

    studies = [study("a", 1), study("a", 2), study("b", 3), study("a", 4)]
    assert [coefficient(each) for each in studies] == [1, 2, 3, 4]
    with pytest.raises(ss.InputError, match="nor installed"):
        load_study(write("c/s.yaml", Path("a/s.yaml").read_text()))


@pytest.mark.parametrize(
    ("module", "entry", "message"),
    [
        (MODULE, "own.constant, levl: 1", "estimator.mine.levl is not an option of constant. Did"),
        (MODULE, "own.constnt", "there is no constnt there. Did you mean 'constant'?"),
        (MODULE, "owm.constant", "Did you mean 'own'?"),
        (MODULE, "own.py", "should be module.function"),
        (MODULE, "own.np", "should name a function or a class"),
        (MODULE, "simstudy.Laso", "Did you mean 'Lasso'?"),
        (MODULE, "simstudy.AR1", "should be an estimator or a function"),
        (MODULE, "sklearn.linear_model.Lasso, alfa: 1", "Did you mean 'alpha'?"),
        ("\ndef f(:", "own.f", "own.py, line 2: SyntaxError"),
        ("\n\n1 / 0", "own.f", "own.py, line 3: ZeroDivisionError"),
        ("import no_such_thing", "own.f", "own.py, line 1: ModuleNotFoundError"),
        ("raise SystemExit(3)", "own.f", "own.py, line 1: SystemExit"),
        ("class F:\n def __init__(self): 1 / 0", "own.F", "own.py, line 2: ZeroDivisionError"),
    ],
)
def test_a_bad_target_is_explained(write, module, entry, message):
    write("own.py", module)
    with pytest.raises(ss.InputError, match=re.escape(message)):
        load_study(write("s.yaml", f"estimator: {{mine: {{_target_: {entry}}}}}"))


def test_a_module_cannot_hide_one_of_pythons(write):
    write("random.py", MODULE)
    with pytest.raises(ss.InputError, match="rename it"):
        load_study(None, ["estimator.mine._target_=random.constant"])


def test_objects_are_swept_by_their_fields():
    values = {
        "dgp": ss.Regression(n=40, x=ss.AR1(0.1), beta=ss.Sparse(2)),
        "estimator": {"a.b c": ss.Lasso(), "ridge": ss.Ridge(1), "library": linear_model.Lasso()},
        "metrics": {"first": lambda estimate, truth: estimate[0]},
        "grid": {
            "dgp.p": np.array([5, 6]),
            "dgp.x.rho": (0.2, 0.3),
            "dgp.noise": [ss.Normal(), ss.StudentT(3)],
            "estimator.ridge.penalty": range(2, 4),
            "estimator.library.alpha": [0.5],
        },
    }
    study = load_study(None, [], values)
    last = study.scenarios[-1]
    assert (len(study.scenarios), study.name, study.arguments) == (16, "regression", None)
    assert last.dgp == ss.Regression(40, 6, x=ss.AR1(0.3), beta=ss.Sparse(2), noise=ss.StudentT(3))
    assert list(last.settings.values()) == [6, 0.3, "StudentT(df=3.0)", 3, 0.5]
    assert (last.estimators["a.b c"], last.estimators["ridge"]) == (ss.Lasso(), ss.Ridge(3))
    assert last.estimators["library"].method.alpha == 0.5
    assert json.loads(json.dumps(study.config))["dgp"]["n"] == 40


def test_a_studys_grid_still_sweeps_an_object_that_replaces_its_dgp(write):
    write("s.yaml", "dgp.n: 30\ngrid: {dgp.noise: [normal, skewed], dgp.p: [7]}")
    scenarios = load_study("s.yaml", [], {"dgp": ss.Regression(n=50)}).scenarios
    expected = [ss.Regression(50, 7, noise=noise) for noise in (ss.Normal(), ss.Skewed())]
    assert [s.dgp for s in scenarios] == expected
    with pytest.raises(ss.InputError, match="also set by the sweep"):
        load_study("s.yaml", ["dgp.noise._target_=simstudy.StudentT"])


def test_another_target_keeps_the_options(write):
    write("own.py", MODULE)
    write("s.yaml", "estimator: {mine: {_target_: own.needy, level: 5}}")
    assert coefficient(load_study("s.yaml", ["estimator.mine._target_=own.constant"])) == 5


def test_objects_are_labelled():
    def labels(estimator):
        return list(load_study(None, [], {"estimator": estimator}).scenarios[0].estimators)

    def mine(X, y):
        return y

    assert labels(mine) == ["mine"]
    assert labels(ss.OLS) == labels(ss.OLS()) == ["OLS"]
    assert labels(["ols", ss.Ridge(1), ss.Ridge(), lambda X, y: y, lambda X, y: -y]) == [
        *("ols", "Ridge(penalty=1.0)", "Ridge", "lambda", "lambda_5")
    ]


def test_a_grid_of_functions():
    functions = [lambda rng: (X, y, y), lambda rng: (X, y, -y)]
    scenarios = load_study(None, [], {"grid": {"dgp": functions}}).scenarios
    assert [s.dgp.function for s in scenarios] == functions
    assert len({s.settings["dgp"] for s in scenarios}) == 2


def test_a_dgp_object_brings_estimators_that_suit_it():
    (scenario,) = load_study(None, [], {"dgp": ss.NormalMeans(K=4)}).scenarios
    assert "james_stein" in scenario.estimators


@pytest.mark.parametrize(
    ("study", "values"),
    [
        ("sparse_vs_dense", {"replications": 20, "dgp.snr": None, "aim": "It's fine, café"}),
        (None, {"grid": {"dgp.p": [9], "dgp.n,seed": [(50, 1), (60, 2)]}}),
        (None, {"dgp": "dense", "estimator": {"ridge": {"penalty": 2.0}, "Other one": "ols"}}),
        (None, {"dgp": {"n": 50}, "weight": "identity", "coefficients": np.array([1, 2])}),
        ("sparse_vs_dense", {"grid": None, "estimator": "ols"}),
    ],
)
def test_plain_values_become_arguments_that_give_the_same_study(study, values):
    first = load_study(study, ["plot=false"], values)
    named = "=" not in first.arguments[0]
    second = load_study(first.arguments[0] if named else None, first.arguments[named:])
    assert [vars(s) for s in second.scenarios] == [vars(s) for s in first.scenarios]
    assert (second.name, second.aim, second.config) == (first.name, first.aim, first.config)


def test_a_shipped_study_and_one_that_builds_on_it_find_its_module(write, tmp_path, monkeypatch):
    write("shipped/own.py", MODULE)
    write("shipped/paper.yaml", "estimator: [mine: {_target_: own.constant, _partial_: true}]")
    for module in ("load", "library", "locations"):
        monkeypatch.setattr(f"simstudy.config.{module}.EXPERIMENTS", tmp_path / "shipped")
    for name in ("paper", write("a/s.yaml", "defaults: [paper, _self_]\nseed: 2")):
        study = load_study(name)
        assert (coefficient(study), study.folder) == (1, tmp_path / "shipped")


def test_an_option_can_be_a_function_or_a_model(write):
    write("own.py", MODULE)
    text = """
        estimator:
          - mine: {_target_: own.constant, level: {_target_: sklearn.linear_model.Lasso}}
          - other: {_target_: own.constant, level: {_target_: own.constant, level: 2}}
        grid: {estimator.mine.level.alpha: [3]}
        """
    mine, other = load_study(write("s.yaml", text)).scenarios[0].estimators.values()
    assert mine.method.keywords["level"].alpha == 3
    assert other.method.keywords["level"](X, y).tolist() == [2, 2, 2]


def test_an_option_of_an_object_can_be_followed_or_unset():
    words = ["seed=${dgp.n}", "~dgp.snr"]
    (scenario,) = load_study("base_study", words, {"dgp": ss.Regression(n=50, snr=2)}).scenarios
    assert (scenario.seed, scenario.dgp) == (50, ss.Regression(n=50))
