"""The measures, against other programs' output and against their own long-run values."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import simstudy
from simstudy.measures.base import MeasureContext, all_measures
from simstudy.measures.columns import of_baseline, with_inference
from simstudy.measures.settings import Measures
from simstudy.measures.tails import LargestValues, pareto_shape
from simstudy.measures.tally import Tally

EVERY = Measures(measures=(*(kind.name for kind in all_measures() if kind.needs), "median_wmse"))


def measured(estimate, se, truth, baseline=None, pieces=1):
    def scores(estimate):
        stored = {"estimate[x]": estimate, "se[x]": se, "truth[x]": np.full(len(se), truth)}
        return with_inference(stored, ["x"], 0.95, 0)

    columns = scores(estimate)
    context = MeasureContext(EVERY, ["x"], len(se), "rmse", second_pass=lambda: iter([columns]))
    if baseline is not None:
        context.baseline = context
        columns |= {of_baseline(name): values for name, values in scores(baseline).items()}
    tally = Tally(context)
    for rows in np.array_split(np.arange(len(se)), pieces):
        tally.add({name: values[rows] for name, values in columns.items()}, len(rows))
    return {row.measure.name: (row.value, row.mcse) for row in tally.rows()}


def test_they_match_stata_simsum(reference):
    data = pd.read_csv(reference("MIsim.csv"))
    stata = pd.read_csv(reference("MIsim_res_stata.csv")).set_index(["method", "stat"])
    complete_cases = data.query("method == 'CC'").b.to_numpy()
    for method, rows in data.groupby("method"):
        ours = measured(rows.b.to_numpy(), rows.se.to_numpy(), 0.5, complete_cases, pieces=3)
        names = {"bias": "bias", "mse": "mse", "coverage": "cover", "rejection": "power"}
        for name, stat in (names | {"model_se": "modelse"}).items():
            assert_allclose(ours[name], stata.loc[(method, stat)], rtol=1e-5)
        # Stata's errors of these assume normal estimates, so they agree only roughly.
        for name, stat, unit, shift in (
            ("sd", "empse", 1, 0),
            ("se_ratio", "relerror", 100, 1),
            ("relative_precision", "relprec", 100, 1),
        )[: 2 if method == "CC" else 3]:
            value, mcse = stata.loc[(method, stat)]
            assert_allclose(ours[name][0], shift + value / unit, rtol=1e-5)
            assert_allclose(ours[name][1], mcse / unit, rtol=0.15)


def test_they_match_morris_white_and_crowther(reference):
    data = pd.read_csv(reference("morris2019_estimates.csv")).query("dgm == 2")
    names = "bias", "coverage", "centred_coverage", "sd", "model_se", "se_ratio"
    printed = {
        1: [0.049, 0.960, 0.972, 0.138, 0.154, 1.115],
        2: [0.005, 0.956, 0.957, 0.152, 0.154, 1.017],
        3: [0.006, 0.958, 0.961, 0.151, 0.154, 1.021],
    }
    for method, values in printed.items():
        rows = data[data.method == method]
        ours = measured(rows.theta.to_numpy(), rows.se.to_numpy(), -0.5)
        assert_allclose([ours[name][0] for name in names], values, atol=5.01e-4)
        errors = [ours["bias"][1], ours["coverage"][1]]
        assert_allclose(errors, [0.003 if method == 1 else 0.004, 0.005], atol=5.01e-4)


def test_every_error_covers_its_long_run_value():
    """The estimate is a biased mean of skewed data, so it is correlated with its standard error."""
    rng = np.random.default_rng(0)

    def study(replications):
        x = rng.exponential(size=(replications, 8))
        return measured(x.mean(1) - 0.1, x.std(1, ddof=1) / 8**0.5, 1.0, np.median(x, axis=1))

    limit = {name: value for name, (value, _) in study(10**6).items()}
    studies = [study(1000) for _ in range(600)]
    shares = {
        name: np.mean([abs(one[name][0] - value) <= 1.96 * one[name][1] for one in studies])
        for name, value in limit.items()
    }
    assert len(shares) == sum(kind.of_estimand for kind in all_measures())
    assert {name: share for name, share in shares.items() if not 0.92 <= share <= 0.98} == {}


def test_a_share_of_zero_or_one_has_an_error():
    ours = measured(np.linspace(-0.1, 0.1, 100), np.ones(100), 0)
    assert (ours["coverage"][0], ours["rejection"][0]) == (1, 0)
    assert ours["coverage"][1] == ours["rejection"][1] == pytest.approx(0.01347, rel=1e-3)


@pytest.mark.parametrize("shape", [-0.3, 0.2, 1.0])
def test_the_pareto_shape_is_scipys(shape):
    excesses = np.sort(stats.genpareto(shape).rvs(4000, random_state=1))
    assert pareto_shape(excesses) == pytest.approx(
        stats.genpareto.fit(excesses, floc=0)[0], abs=0.02
    )


def test_a_tail_is_judged_alike_in_pieces_and_never_on_ties():
    values = np.random.default_rng(0).standard_cauchy(20_000)
    for scores, heavy in (values, True), (np.sign(values), False), (values * (values > 300), False):
        tail = LargestValues(len(scores))
        for piece in np.split(scores, 8):
            tail.add(piece)
        assert tail.is_heavy(1) == heavy and not tail.is_heavy(0.25)


def test_a_long_tail_is_not_heavy_while_every_value_is_near_the_mean():
    excesses = stats.genpareto(1.5).ppf((np.arange(100) + 0.5) / 100)
    for scale, heavy in (1, True), (1e-3, False):  # the largest is 61%, or 3%, of the sum
        tail = LargestValues(100)
        tail.add(1 + scale * excesses)
        assert tail.is_heavy(1) == heavy


def test_most_studies_of_leave_one_out_ridge_near_p_equal_n_are_flagged(run):
    words = "dgp.n=20 dgp.p=18 estimator=[ridge_loo] replications=200 seed=range(1,41)"
    results = run(*words.split())
    assert np.isinf(results.summary.query("metric == 'wmse'").mcse).mean() >= 2 / 3
    assert "A few draws dominate the wmse of ridge_loo" in results.notes[0]


def test_hardly_any_of_the_default_studys_numbers_are_flagged(run):
    assert np.isinf(run().summary.mcse).mean() <= 0.02


def test_no_spread_seen_is_not_precision_reached(run):
    words = "dgp=normal_means estimator=pretest estimator.pretest.level=0.01 seed=range(1,9)"
    first, precise = (
        run(*words.split(), replications=100, **more).summary.query("metric == 'wmse'")
        for more in ({}, {"precision": 0.02})
    )
    assert (first.value == 0).any() and first.mcse[first.value == 0].isna().all()
    assert (precise.mcse <= 0.02 * precise.value).all() and (precise.mcse > 0).all()
    assert (abs(precise.value - precise.exact) < 4 * precise.mcse).all()


def test_precision_names_each_estimator_that_it_exempts(run):
    words = "dgp=normal_means dgp.K=4 estimator=[unshrunk,james_stein,oracle_shrinkage]"
    results = run(*words.split(), replications=100, precision=0.05)
    assert results.scenarios[0].replications < 1000  # the oracle's loss is known to be constant
    assert results.notes == ["precision leaves out james_stein: its wmse has no Monte Carlo error."]


def test_the_median_penalty_is_of_the_first_fits_unless_it_is_asked_for(run, monkeypatch):
    monkeypatch.setattr("simstudy.measures.medians.PENALTIES_READ", 11)
    for measures, count in ([], 11), (["median_penalty"], 30):
        results = run("dgp=sparse", "estimator=[ridge_loo]", replications=30, measures=measures)
        row = results.summary.set_index("metric").loc["median_penalty"]
        assert (row.replications, row.failures) == (count, 0)
        assert row.value == pytest.approx(results.replications().penalty[:count].median())


def test_a_new_measure_is_one_class_in_one_file(here):
    root = Path(simstudy.__file__).parents[1]
    for part in "simstudy", "conf", "experiments":
        shutil.copytree(root / part, here / part, ignore=shutil.ignore_patterns("*.nb?"))
    page = (root / "docs/architecture.md").read_text(encoding="utf-8")
    source = page.split("# simstudy/measures/overestimation.py\n")[1].split("```")[0]
    (here / "simstudy/measures/overestimation.py").write_text(source, encoding="utf-8")
    script = (
        "import simstudy; from simstudy.cli.main import main; main(['list']);"
        "simstudy.run('dgp=normal_means', 'coefficients=1', out='a', jobs=1, plot=False).report()"
    )
    environment = os.environ | {"PYTHONPATH": str(here), "PYTHONUTF8": "1"}
    listed = subprocess.check_output([sys.executable, "-c", script], env=environment).decode()
    table = pd.read_csv("a/summary.csv").set_index(["estimator", "metric"])
    row = table.loc["unshrunk", "overestimation[1]"]
    assert abs(row.value - 0.5) < 3 * row.mcse and "overestimation[…]" in listed
    assert "estimates that exceed the truth" in Path("a/report.html").read_text(encoding="utf-8")
