import io
import re
import subprocess
import sys

import pytest
from rich.console import Console

from simstudy import Unshrunk
from simstudy.report.rounding import with_error
from simstudy.report.terminal import MOST_ROWS, show


def printed(results, width=80):
    console = Console(file=io.StringIO(), width=width)
    show(results, console)
    return console.file.getvalue()


def row_of(text, first_word):
    line = next(line for line in text.splitlines() if line.startswith(f"{first_word} "))
    return re.split(r"\s{2,}", re.sub(r"\s+(?=[(\[])", " ", line.strip()))


def test_each_number_is_under_its_estimator_and_beside_its_scenario(run_means):
    results = run_means([{"K": 30}, {"K": 6}])
    text, risk = printed(results), results.summary.query("metric == 'wmse'")
    assert row_of(text, "K") == ["K", "unshrunk", "james_stein"]
    for K, own in risk.groupby("K"):
        cells = ["{} ({})".format(*with_error(row.value, row.mcse)) for row in own.itertuples()]
        assert row_of(text, K) == [str(K), *cells]


@pytest.mark.parametrize("width", [12, 80, 300])
def test_no_number_is_cut_at_any_width(crowded, width):
    text = printed(crowded, width)
    risk = crowded.summary.query("metric == 'wmse'").loc[: MOST_ROWS - 1]
    expected = sorted(with_error(row.value, row.mcse) for row in risk.itertuples())
    assert sorted(re.findall(r"([\d.]+) \(([\d.]+)\)", text)) == expected
    assert "2 more rows are in summary.csv" in " ".join(text.split())
    if width > 12:
        assert max(map(len, text.splitlines())) <= width


def test_a_single_scenario_lists_estimators_down(run_means):
    text = printed(run_means([{}]))
    assert row_of(text, "estimator") == ["estimator", "wmse", "bias2", "variance"]
    assert len(row_of(text, "james_stein")) == 4


def test_skips_failures_and_infinite_risks_are_marked(awkward, labels):
    text = printed(awkward, 200)
    failures = awkward.scenarios[0].estimators[labels[2]].failures
    assert 0 < failures < 30
    assert row_of(text, 5)[3].endswith(f"[{failures}]")
    assert row_of(text, 5)[4] == "failed"
    assert row_of(text, 19)[1].endswith("(inf)†")
    assert row_of(text, 30)[1] == "skipped"
    assert text.count("needs p < n") == 1
    assert "dgp.p=30; dgp.p=40" in text
    for words in (*labels, "[red]too <i>large", "Max <e>", "Estimates of coefficient 1"):
        assert words in text


def test_a_replay_command_is_one_whole_line(here, run):
    (here / "broken.py").write_text("def never(X, y):\n    raise ValueError\n")
    results = run("dgp=sparse", "dgp.p=5,6", "estimator.a._target_=broken.never", replications=2)
    lines = [line.strip() for line in printed(results, 30).splitlines()]
    assert len(results.failures) == 2
    assert set(results.failures["replay"]) <= set(lines)


def test_a_precision_that_was_not_reached_is_named(run_means):
    settings = [{"K": 5}, {"K": 500}]  # relative errors of √(2/KR): 8% and 1%
    results = run_means(settings, {"plain": Unshrunk()}, precision=0.03, max_replications=60)
    text = printed(results, 200)
    assert "max_replications at K=5." in text


def test_the_table_needs_no_plotting_library():
    code = "import sys, simstudy.report.terminal; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize("sweep", ["dgp.n=30", "dgp.n=30,40"])
@pytest.mark.parametrize(
    ("study", "measure", "metric"),
    [
        (["dgp=sparse", "estimator=ols"], "median_wmse", "median_wmse"),
        (["dgp=sparse", "estimator=ols", "coefficients=1"], "median_bias", "median_bias[1]"),
        (["dgp=treatment", "dgp.p=5", "estimator=long_regression"], "sd", "sd[effect]"),
    ],
)
def test_a_measure_that_was_asked_for_is_shown(run_study_of, sweep, study, measure, metric):
    results = run_study_of(*study, sweep, f"measures={measure}", replications=20)
    shown = re.findall(r"(-?[\d.]+) +\(([\d.]+)\)", printed(results, 200))
    rows = results.summary.query("metric == @metric")
    assert len(rows) and all(with_error(row.value, row.mcse) in shown for row in rows.itertuples())
