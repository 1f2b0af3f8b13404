import random
import re

import pytest

import simstudy as ss
from simstudy.config import as_override, load_study
from simstudy.config.overrides import parse_value


def load(words, study=None):
    return load_study(study, words.split()).scenarios


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("-.5,.5", [-0.5, 0.5]),
        ("range(0.1,0.4,0.1)", [0.1, 0.2, 0.3]),
        ("range(0.6,0,-0.3)", [0.6, 0.3]),
        ("range(0,0.25,0.1)", [0, 0.1, 0.2]),
        ("sort(0.2,1e-1)", [0.1, 0.2]),
    ],
)
def test_sweeps(text, values):
    scenarios = load(f"dgp=sparse dgp.x.rho={text}")
    assert [s.dgp.x.rho for s in scenarios] == values
    assert [s.settings for s in scenarios] == [{"dgp.x.rho": value} for value in values]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("sort(range(20,55,10),reverse=true)", [50, 40, 30, 20]),
        ("sort(range(20,55,10))", [20, 30, 40, 50]),
        ("sort(range(55,20,-10))", [25, 35, 45, 55]),
        ("sort(sweep=range(start=55, stop=20, step=-10), reverse=true)", [55, 45, 35, 25]),
        ("int(range(20.5,41,10))", [20, 30, 40]),
    ],
)
def test_a_range_keeps_its_values_whatever_wraps_it(text, values):
    assert [s.dgp.n for s in load_study("base_study", [f"dgp.n={text}"]).scenarios] == values


@pytest.mark.parametrize(
    ("natural", "formal"),
    [
        ("dgp.x=equicorrelated", "dgp/x=equicorrelated"),
        ("estimator=ols,lasso_cv", "estimator=[ols,lasso_cv]"),
        ("estimator=ols", "estimator=[ols]"),
        ("estimator=ols +estimator=ridge", "estimator=[ols,ridge]"),
        ("estimator=ols,ridge ~estimator.ols", "estimator=[ridge]"),
        ("dgp.beta.support=even", "+dgp.beta.support=even"),
        ("replications=2e3", "replications=2000"),
        ("dgp.snr=None", "dgp.snr=null"),
        ("dgp.x.rho=0.2 dgp/x=equicorrelated", "dgp/x=equicorrelated dgp.x.rho=0.2"),
        ("dgp.beta={s:3}", "dgp.beta.s=3"),
        ("coefficients=1,2", "coefficients=[1,2]"),
        ("coefficients=2", "coefficients=[2]"),
    ],
)
def test_two_ways_to_say_one_thing(natural, formal):
    (first,), (second,) = load(f"{natural} dgp=sparse"), load(f"dgp=sparse {formal}")
    assert vars(first) == vars(second)


def test_switching_a_subgroup_leaves_no_stale_keys():
    scenarios = load("dgp=sparse dgp/x=independent,ar1 dgp.beta=dense")
    assert [s.dgp.x for s in scenarios] == [ss.Independent(), ss.AR1(0.5)]
    assert [s.settings for s in scenarios] == [{"dgp/x": "independent"}, {"dgp/x": "ar1"}]
    assert scenarios[0].dgp.beta == ss.Dense()


def test_a_sweep_of_presets_gives_each_its_estimators():
    means, sparse = load("dgp=normal_means,sparse")
    assert "unshrunk" in means.estimators
    assert "ols" in sparse.estimators


def test_an_estimators_sweep_shares_everything_else():
    low, high = load("dgp=sparse estimator=ols,ridge estimator.ridge.penalty=1,10")
    assert [s.estimators["ridge"].penalty for s in (low, high)] == [1, 10]
    assert low.dgp is high.dgp
    assert low.estimators["ols"] is high.estimators["ols"]


def test_an_override_replaces_an_axis_in_its_place():
    scenarios = load("dgp.beta.s=3,4", "sparse_vs_dense")
    found = [tuple(s.settings.values()) for s in scenarios]
    assert found == [(s, snr) for s in (3, 4) for snr in (0.5, 2, 8)]
    (pinned,) = load("dgp.beta.s=7 dgp.snr=1", "sparse_vs_dense")
    assert (pinned.dgp.beta.s, pinned.settings) == (7, {"dgp.beta.s": 7, "dgp.snr": 1})
    assert len(load("~dgp.snr", "sparse_vs_dense")) == 4
    assert len(load("~grid", "sparse_vs_dense")) == 1


@pytest.mark.parametrize("narrowing", ["estimator=ols", "~estimator.ridge"])
def test_an_estimator_that_is_left_out_takes_its_options_and_axes_with_it(write, narrowing):
    text = "estimator: [ols, ridge: {intercept: false}]\ngrid: {estimator.ridge.penalty: [1, 2]}"
    (scenario,) = load(narrowing, write("s.yaml", text))
    assert (scenario.estimators, scenario.settings) == ({"ols": ss.OLS()}, {})
    with pytest.raises(ss.InputError, match="not selected"):
        load(f"{narrowing} estimator.ridge.penalty=3,4", "s.yaml")


def test_keys_that_move_together():
    scenarios = load("dgp=sparse dgp.n,dgp.p=[50,10],[80,16] seed=1,2")
    found = [(*s.dgp.shape, s.seed) for s in scenarios]
    assert found == [(50, 10, 1), (50, 10, 2), (80, 16, 1), (80, 16, 2)]


def test_interpolations_follow_the_sweep(monkeypatch):
    monkeypatch.setenv("STUDY_SEED", "7")
    scenarios = load("dgp=sparse dgp.n=30,40 dgp.p=${dgp.n} seed=${oc.env:STUDY_SEED}")
    assert [(s.dgp.p, s.seed) for s in scenarios] == [(30, 7), (40, 7)]


def test_settings_are_numbers_text_or_none_and_select_their_scenario():
    sweeps = "dgp.n=1e2,2e2 dgp.fixed_x=true,false dgp.snr=null,2 dgp.beta.values=[1,2],[3]"
    fixed = "dgp=sparse dgp.beta=given_beta"
    scenarios = load(f"{fixed} {sweeps}")
    assert list(map(repr, scenarios[0].settings.values())) == ["100", "'true'", "None", "'[1,2]'"]
    for scenario in scenarios:
        words = " ".join(f"{key}={value}" for key, value in scenario.settings.items())
        assert load(f"{fixed} {words}")[0].dgp == scenario.dgp


def test_an_aim_is_prose():
    aim = r"Is ${\beta}$ sparse, or café-au-lait?"
    assert load_study(None, [f"aim={aim}"]).aim == aim


def test_values_survive_being_written_and_read():
    rng = random.Random(1)

    def value(depth):
        if depth and rng.random() < 0.5:
            entries = [value(depth - 1) for _ in range(rng.randrange(3))]
            return rng.choice([entries, {f"k {i}": entry for i, entry in enumerate(entries)}])
        text = "".join(rng.choices("aé1e.,'\"\\ []=-", k=rng.randrange(6)))
        word = rng.choice(["null", "True", "inf", "None", "1e3", "1se"])
        return rng.choice([text, text, word, None, True, rng.gauss(0, 1e-7), rng.randrange(-9, 9)])

    for _ in range(200):
        original = value(2)
        text = as_override("key", original).removeprefix("key=")
        assert repr(parse_value("key", text)) == repr(original)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("replicatons=5", "replicatons is not a key of a study. Did you mean 'replications'?"),
        ("n=5", "Did you mean 'dgp.n'?"),
        ("dgp.snrr=2", "dgp.snrr is not an option of Regression. Did you mean 'snr'?"),
        ("dgp.beta.ss=2,3", "dgp.beta.ss is not an option of Sparse. Did you mean 's'?"),
        ("dgp/nois=normal", "dgp.nois is not an option of Regression. Did you mean 'noise'?"),
        ("dgp/x=ar", "dgp.x has no option 'ar'. Did you mean 'ar1'?"),
        ("dgp=sprase", "dgp has no option 'sprase'. Did you mean 'sparse'?"),
        ("dgp=[sparse,dense]", "dgp is ['sparse', 'dense'], but should be a name"),
        ("estimator=[ols,laso_cv]", "estimator has no option 'laso_cv'. Did you mean 'lasso_cv'?"),
        ("estimator=[ols,ols]", "lists ols twice"),
        ("estimator=[]", "estimator is empty"),
        ("estimator=glob(z*)", "estimator matches nothing"),
        ("estimator=[ols],[ridge]", "estimator cannot be swept"),
        ("estimator.ridge.penalty=1,2", "estimator.ridge.penalty is for ridge, which is not sel"),
        ("estimator.laso_cv.folds=5", "Did you mean 'lasso_cv'?"),
        ("estimator.lasso_cv.fold=5", "estimator.lasso_cv.fold is not an option of Lasso"),
        ("estimator=ridge estimator.ridge.penalty=-1", "estimator.ridge.penalty is -1"),
        ("dgp.beta.s=15", "dgp.beta.s is 15"),
        ("dgp/x=equicorrelated dgp.x.rho=-.5", "dgp.x.rho is -0.5"),
        ("dgp/x=given_x", "dgp.x.rows is missing"),
        ("dgp.snr=nan", "dgp.snr is nan"),
        ("dgp.snr=1,nan", "dgp.snr is nan"),
        ("dgp.p=range(9,5)", "dgp.p has an empty sweep"),
        ("dgp.p=range(5,9,0)", "dgp.p has a range that never ends"),
        ("dgp/x=glob(z*)", "dgp/x has an empty sweep"),
        ("dgp.p=interval(5,9)", "dgp.p cannot be swept at random"),
        ("dgp.p=10,1e1", "dgp.p takes 10 twice"),
        ("dgp.n=50 dgp.n=60,70", "dgp.n is given twice"),
        ("dgp.x=ar1 dgp/x=independent", "dgp.x is given twice"),
        ("dgp.n=range(1,1e15)", "dgp.n takes over 100,000 values"),
        ("dgp.n=range(2,1002) seed=range(1000)", "6,000,000 scenarios"),
        ("dgp.n,dgp.p=[1,2],[3]", "each entry needs 2 values"),
        ("dgp.n=[1,2", "dgp.n has the value [1,2, which cannot be read"),
        ("dgp.n=", "dgp.n has no value"),
        ("dgp.n", "'dgp.n' is not an override"),
        ("dgp..n=3", "'dgp..n' is not a key"),
        ("dgp.n.m=3", "dgp.n is {'m': 3}"),
        ("dgp.n=${dgp.pp}", "dgp.n refers to dgp.pp, which is not set. Did you mean 'dgp.p'?"),
        ("dgp.n=${seed} seed=${dgp.n}", "does not resolve"),
        ("~dgp.sigm", "dgp.sigm cannot be removed"),
        ("~estimator.ridge", "not selected"),
        ("replications=10,20", "replications cannot be swept"),
        ("warnings=keep,fail", "warnings cannot be swept"),
        ("replications=2.5", "replications is 2.5"),
        ("backend.adress=a", "backend.adress is not an option of Backend. Did you mean 'address'?"),
        ("baseline=lasso", "Did you mean 'lasso_cv'?"),
        ("dgp.estimators=[ols]", "choose yours with estimator"),
        ("dgp.beta={s:1},{s:2} dgp.beta.s=3", "dgp.beta.s is also set by the sweep of dgp.beta"),
        ("dgp.beta={s:1},{s:2} dgp.beta.s=3,4", "dgp.beta.s is also set by the sweep of dgp.beta"),
        ("metrics=mse", "metrics.mse"),
    ],
)
def test_bad_input_is_named(words, message):
    with pytest.raises(ss.InputError, match=re.escape(message)):
        load(words)
