"""Published numbers: their errors, z and verdicts, and the declarations that are refused."""

import math

import numpy as np
import pytest
import yaml
from scipy import stats

import simstudy
from simstudy import Draw, Estimate, InputError
from simstudy.report.published.comparison import TOO_NOISY, limit_for, median_error

MEANS = "dgp=normal_means", "estimator=[unshrunk,james_stein]", "replications=400"


def table(rows, columns=("value",), **options):
    usual = {"source": "A paper", "estimator": "unshrunk", "metric": "wmse", "se": 0}
    given = usual | {"columns": list(columns), "rows": rows} | options
    return {"t": {k: v for k, v in given.items() if v is not None and k not in columns}}


def one_normal(rng):
    return Draw({"x": rng.normal()}, truth={"mean": 0.0})


def itself(x):
    return {"mean": Estimate(x, se=1.0), "sign": float(x > -0.1)}


def test_z_combines_our_error_with_the_printed_one(run):
    results = run(*MEANS, published=table([[6.5]], se=0.2))
    losses = results.replications(0, "unshrunk").wmse
    (row,) = results.published.itertuples()
    assert row.z == pytest.approx((losses.mean() - 6.5) / math.hypot(losses.sem(), 0.2))
    assert (row.published, row.published_se, row.verdict) == (6.5, 0.2, "agrees")


def test_without_a_printed_error_our_spread_is_taken_at_the_papers_replications(run):
    results = run(*MEANS, published=table([[6]], se=None, replications=25))
    spread = results.replications(0, "unshrunk").wmse.std()
    assert results.published.published_se.item() == pytest.approx(spread / 5)


@pytest.mark.parametrize(("share", "error"), [(0.9, 0.03), (1, math.sqrt(2 * 102 / 104**3))])
def test_a_printed_share_has_its_own_binomial_error(run, share, error):
    numbers = table([[share]], estimator="itself", metric="coverage[mean]", se=None)
    numbers["t"]["replications"] = 100
    results = run(dgp=one_normal, estimator=[itself], replications=50, published=numbers)
    assert results.published.published_se.item() == pytest.approx(error)


def test_a_median_that_is_steady_in_our_draws_still_varies_in_the_papers_few(run):
    numbers = table([[0]], estimator="itself", metric="median_sign", se=None, replications=5)
    study = {"dgp": one_normal, "estimator": [itself], "measures": ["median_sign"]}
    results = run(**study, replications=4000, published=numbers)
    (row,) = results.published.itertuples()
    ones = stats.binom.sf(2, 5, results.replications().sign.mean())  # three or more of five
    assert (row.value, row.mcse, row.verdict) == (1, 0, "agrees")
    assert row.published_se == pytest.approx(math.sqrt(ones * (1 - ones)))


@pytest.mark.parametrize("count", [9, 50])
def test_the_error_of_a_median_is_that_of_resampling(count):
    rng = np.random.default_rng(0)
    draws = rng.exponential(size=500)
    resampled = np.median(rng.choice(draws, (20_000, count)), axis=1).std()
    assert median_error(draws, count) == pytest.approx(resampled, rel=0.03)


@pytest.mark.parametrize("count", [1, 3, 4, 16, 204])
def test_the_limit_is_three_or_bonferronis(count):
    assert limit_for(count) == pytest.approx(max(3, stats.norm.isf(0.005 / count)))


def test_a_number_is_judged_by_the_size_of_its_own_table(run, here):
    first = run(*MEANS, "dgp.noncentrality=range(0,30)", out=here / "out")
    ours = first.summary.query("estimator == 'unshrunk' and metric == 'wmse'")
    rows = [[lam, row.value - 3.3 * row.mcse] for lam, row in enumerate(ours.itertuples())]
    columns = "dgp.noncentrality", "value"
    numbers = {"large": table(rows, columns)["t"], "small": table(rows[:1], columns)["t"]}
    found = run(*MEANS, "dgp.noncentrality=range(0,30)", published=numbers, out=here / "out")
    assert found.computed == 0
    assert found.published.z.to_numpy() == pytest.approx(3.3)
    assert found.published.verdict.tolist() == ["agrees"] * 30 + ["differs"]
    assert len(found.plot().numbers.query("estimator == 'unshrunk'")) == 30


@pytest.mark.parametrize(
    ("replications", "se", "noisy"), [(20, 0, True), (20, 5, False), (4000, 0, False)]
)
def test_an_agreement_that_rests_on_our_own_error_is_flagged(run, replications, se, noisy):
    results = run(*MEANS[:2], replications=replications, published=table([[6]], se=se))
    assert results.published[["verdict", "note"]].values.tolist() == [["agrees", TOO_NOISY * noisy]]


def test_a_run_of_part_of_the_grid_shows_the_numbers_that_belong_to_it(run, here):
    (here / "s.yaml").write_text(
        "dgp: normal_means\ngrid: {dgp.K: [5, 8]}\nreplications: 50\npublished:\n  t:\n"
        "    {source: <b>A paper, metric: wmse, se: 0, columns: [estimator, dgp.K, value, note],\n"
        "     rows: [[unshrunk, 5, 5], [unshrunk, 8, 80, <i>Misprinted], [james_stein, 8, 2]]}"
    )
    results = run("s.yaml", "dgp.K=8", "estimator=unshrunk")
    assert results.published[["dgp.K", "published"]].values.tolist() == [[8, 80]]
    page = simstudy.load(results.folder).report().read_text(encoding="utf-8")
    for text in "&lt;b&gt;A paper", "differs (note 1)", "&lt;i&gt;Misprinted", "2 of the 3":
        assert text in page


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"source": None}, "published.t.source is missing"),
        ({"sorce": "x"}, "Did you mean 'source'"),
        ({"se": None}, r"rows\[1\].se is missing, and so is replications"),
        ({"se": -1}, "published.t.se is -1"),
        ({"metric": None}, "published.t.metric is missing"),
        ({"metric": "wsme"}, "Did you mean 'wmse'"),
        ({"estimator": "unshrank"}, "Did you mean 'unshrunk'"),
        ({"rows": []}, "published.t.rows is"),
        ({"rows": [5, 5]}, "published.t.rows is"),
        ({"rows": [[5]]}, r"rows\[1\] has 1 entries"),
        ({"rows": [[5, 5], [8, 8, 8]]}, r"rows\[2\] has 3 entries"),
        ({"rows": [[5, "five"]]}, r"rows\[1\].value is 'five'"),
        ({"rows": [[5, 5], [5, 6]]}, "of row 1"),
        ({"rows": [[6, 6]]}, "dgp.K is 6, which matches no scenario. The choices are 5, 8"),
        ({"columns": ["dgp.KK", "value"]}, "dgp.KK is not a key of it. Did you mean 'dgp.K'"),
        ({"columns": ["se", "value"]}, "gives twice"),
        ({"columns": ["value"], "rows": [[5]]}, "dgp.K is swept, so the number needs one value"),
        ({"where": {"dgp.rho": 0.5}}, "dgp.rho is 0.5, which matches no scenario"),
    ],
)
def test_a_wrong_declaration_is_refused_before_any_fit(run, here, change, message):
    options = table([[5, 5]], ["dgp.K", "value"])["t"] | change
    options = {name: value for name, value in options.items() if value is not None}
    study = {"dgp": "normal_means", "dgp.rho": 0, "grid": {"dgp.K": [5, 8]}}
    (here / "s.yaml").write_text(yaml.safe_dump(study | {"published": {"t": options}}))
    with pytest.raises(InputError, match=message):
        run("s.yaml", out=here / "out")
    assert not (here / "out").exists()
    assert run("s.yaml", "~published.t", "replications=2").published.empty


@pytest.mark.parametrize("written", ["[{value: 1}]", "{source: A paper}", "3"])
def test_tables_need_names(run, written):
    with pytest.raises(InputError, match="must give each table a name"):
        run(*MEANS, f"published={written}")
