import pytest

from simstudy.checks import CHECKS
from simstudy.checks.cases import select
from simstudy.checks.findings import judge
from simstudy.core.errors import InputError


def varied(names, overrides):
    return [case.varied for case in select(names, overrides) if case.claims]


def test_a_value_replaces_a_default_list_and_leaves_the_others():
    assert varied(["28.12"], ["dgp.K=7"]) == [{"dgp.noncentrality": at} for at in (0, 5, 50)]


@pytest.mark.parametrize("values", ["5,7", "[5,7]", "range(5,9,2)", "[5,7,5]"])
def test_commas_lists_and_ranges_sweep_alike(values):
    overrides = [f"dgp.K={values}", "dgp.noncentrality=1"]
    assert varied(["28.12"], overrides) == [{"dgp.K": 5}, {"dgp.K": 7}]


def test_each_check_takes_the_overrides_that_it_has():
    cases = select(["28.13", "NORMS", "28.13"], ["dgp.K=7", "size=4", "seed=3"])
    assert {(case.name, case.check.seed) for case in cases} == {("28.13", 3), ("norms", 3)}
    assert (cases[0].check.K, cases[-1].check.size) == (7, 4)


def test_the_counterexample_is_claimed_once_for_each_seed():
    cases = select(["29.2"], ["seed=1,2"])
    found = [c.varied for c in cases for claim in c.claims if "counterexample" in claim.statement]
    assert found == [{"seed": 1}, {"seed": 2}]


@pytest.mark.parametrize(
    ("overrides", "stages"),
    [
        ([], [20_000, 60_000, 180_000, 540_000, 1_620_000, 4_860_000]),
        (["max_replications=1e5"], [20_000, 60_000, 100_000]),
        (["max_replications=5000"], [5000]),
        (["replications=20"], [20]),
    ],
)
def test_the_stages(overrides, stages):
    assert select(["28.11"], overrides)[0].check.stages == stages


def test_only_undecided_claims_get_more_replications():
    cases = select(["28.13"], ["dgp.K=48", "dgp.noncentrality=0", "max_replications=30000"])
    found = {f.claim.statement: (f.verdict, f.observed.replications) for f in judge(cases, jobs=1)}
    assert found["it beats James–Stein"] == ("pass", 20_000)
    assert found["its wmse is exact"] == ("inconclusive", 30_000)


def test_the_lasso_check_passes_on_collinear_columns_with_a_tiny_penalty():
    settings = ["dgp.sigma=0.01,100", "dgp.x.rho=0.99", "relative_penalty=0.001"]
    assert {finding.verdict for finding in judge(select(["lasso"], settings), jobs=1)} == {"pass"}


def test_with_a_weak_signal_ridge_wins_at_every_penalty():
    findings = judge(select(["29.2"], ["dgp.sigma=100", "dgp.p=5"]), jobs=1)
    assert {finding.verdict for finding in findings} == {"pass"}
    assert "the mse curves never cross" in {finding.claim.statement for finding in findings}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("28.12 dgp.K=2", "dgp.K is 2, but the check assumes K > 2"),
        ("28.13 dgp.K=6,2", "assumes K > 2"),
        ("28.12 dgp.noise=skewed", "assumes that the estimate is normal"),
        ("28.13 dgp.noncentrality=2000", "too small for floating point"),
        ("29.2 dgp.p=31", "dgp.p is 31, but the check assumes p < n = 30"),
        ("29.3 dgp.beta.s=100", "dgp.beta.s is 100, but the check assumes sparsity"),
        ("ols dgp.p=50", "dgp.p is 50, but the check assumes p ≤ n − 15"),
        ("tuning folds=100", "folds is 100, but the check assumes no more folds than rows"),
        ("28.10 dgp.noise=skewed", "assumes that the estimate is normal"),
        ("29.5 dgp.beta.s=9", "dgp.beta.s is 9, but the check assumes sparsity"),
        ("29.3 C=1", "assumes C > 4√2"),
        ("norms order=0.5", "an order of 1 or more"),
        ("29.1 penalty=0", "check 29.1: penalty is 0"),
        ("ridge dgp.beta.s=9", "check ridge: dgp.beta.s is 9"),
        ("ridge dgp.noise.size=20", "check ridge: dgp.noise.size is 20"),
        ("28.12 dgp.K=3.5", "check 28.12: dgp.K is 3.5"),
        ("28.12 dgp.K=null", "check 28.12: dgp.K is None"),
        ("28.12 dgp.K={a:1}", "dgp.K"),
        ("28.12 dgp.K=[]", "dgp.K is empty"),
        ("28.12 dgp.K=100000", "less than or equal to 200"),
        ("28.12 seed=range(100)", "over 500 cases"),
        ("28.12 replications=50 max_replications=90", "has no effect"),
        ("28.12 dgp.k=7", "Did you mean 'dgp.K'"),
        ("norms replications=20", "replications is not a setting of norms"),
        ("dgp=sparse", "dgp is not a setting of any check"),
        ("lassso", "Did you mean 'lasso'"),
        ("29.10", "There is no check '29.10'"),
    ],
)
def test_bad_settings_are_refused_by_name(words, message):
    names = [word for word in words.split() if "=" not in word]
    with pytest.raises(InputError) as error:
        select(names, [word for word in words.split() if "=" in word])
    assert message in str(error.value)


def test_no_names_means_every_check():
    assert list(dict.fromkeys(case.name for case in select([], ["data_sets=1"]))) == list(CHECKS)
