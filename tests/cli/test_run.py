import subprocess
import sys

import pandas as pd
import pytest

from simstudy.cli.main import COMMANDS, main
from simstudy.config import catalogue

ONLY_FOR_MEANS = {"unshrunk", "oracle_shrinkage"}
FOR_MEANS = {*ONLY_FOR_MEANS, "shrinkage", "stein", "james_stein", "james_stein_plus", "pretest"}
FOR_EFFECTS = {"single_selection", "double_selection", "partialling_out", "dml"}
FOR_EFFECTS |= {"long_regression", "oracle_controls"}


def test_a_sweep_writes_its_table_summary_and_plot(here, capsys):
    words = "dgp=sparse dgp.p=20,120 estimator=[ols,ridge_loo] replications=10 -m --jobs 1"
    assert main(["run", *words.split()]) == 0
    printed = capsys.readouterr()
    assert "least squares needs p < n" in printed.out and printed.err == ""
    summary = pd.read_csv(here / "results/sparse/summary.csv").query("metric == 'wmse'")
    assert summary.estimator.tolist() == ["ols", "ridge_loo", "ridge_loo"]
    assert (here / "results/sparse/risk.png").exists()
    assert main(["run", *words.split(), "plot=false"]) == 0
    assert "Computed 0 fits and reused 30" in capsys.readouterr().out
    assert not (here / "results/sparse/risk.png").exists()


@pytest.mark.parametrize("name", catalogue().groups["estimator"])
def test_every_estimator_conforms(here, name):
    """It runs on each kind of data that it takes, never fails, and repeats itself."""
    kinds = ["dgp=normal_means dgp.noncentrality=4"] * (name in FOR_MEANS)
    if name not in ONLY_FOR_MEANS:
        kinds += ["dgp.p=8", "dgp.p=8 dgp.fixed_x=true dgp/noise=clustered"]
    kinds = [f"{kind} coefficients=[1]" for kind in kinds]
    for number, kind in enumerate(["dgp=treatment dgp.p=8"] if name in FOR_EFFECTS else kinds):
        words = f"run {kind} estimator=[{name}] replications=12 plot=false -j 1"
        outputs = []
        for out in f"a{number}", f"b{number}":
            assert main([*words.split(), "--out", out]) == 0
            outputs.append(pd.read_csv(here / out / "summary.csv").set_index("metric"))
        value = outputs[0].value
        assert outputs[0].equals(outputs[1]) and not outputs[0].failures.any()
        if name in FOR_EFFECTS:
            assert 0 < value["rmse[effect]"] < 1
            continue
        assert 0 < value["wmse"] < 30
        assert value["bias2"] + value["variance"] == pytest.approx(value["wmse"], rel=1e-12)


def test_a_dry_run_shows_the_plan_and_writes_nothing(here, capsys):
    assert main(["run", "--dry-run", "dgp.p=20,500", "estimator=[ols,lasso_cv]"]) == 0
    printed = capsys.readouterr().out
    assert "seed: 1" in printed and "Scenario 1 at dgp.p=500: lasso_cv" in printed
    assert "2 scenarios, " in printed and not list(here.iterdir())


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("run dgp.sigm=2", "sigma"),
        ("run dgp=sprase", "sparse"),
        ("run dgp=sparse dgp.beta.s=30", "dgp.beta.s"),
        ("run dgp.x.rho=1.5", "dgp.x.rho"),
        ("run estimator=[ridge] estimator.ridge.penalty=-1", "estimator.ridge.penalty"),
        ("run dgp.snr=nan", "dgp.snr"),
        ("run dgp.p=range(5,1)", "dgp.p"),
        ("run dgp=sparse dgp.n=1e9 dgp.p=1e6", "memory"),
        ("run dgp=sparse dgp.p=500 estimator=[ols]", "No estimator applies"),
        ("run dgp=sparse coefficients=[21]", "coefficients"),
        ("run dgp=sparse weight=[1,2]", "weight"),
        ("run default sparse_vs_dense", "only one study"),
        ("run --jobs 0", "jobs"),
        ("replay --replication -1", "replication"),
        ("replay --replication 1 --scenario 99", "scenario"),
        ("replay --replication 1 --estimator lasso", "lasso_cv"),
    ],
)
def test_bad_input_is_refused_with_one_message_before_any_work(here, capsys, words, message):
    assert main(words.split()) == 2
    complaint = capsys.readouterr().err
    assert message in complaint and len(complaint.splitlines()) == 1
    assert not list(here.iterdir())


def test_an_estimator_that_always_fails_gives_exit_code_1(here, capsys):
    (here / "broken.py").write_text("def method(X, y): raise ValueError('never works')")
    (here / "s.yaml").write_text("estimator:\n  mine: {_target_: broken.method}")
    assert main(["run", "s.yaml", "replications=3", "--jobs", "1"]) == 1
    assert "never works" in capsys.readouterr().out


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_help_has_an_example_and_imports_nothing_heavy(command):
    words = [sys.executable, "-X", "importtime", "-m", "simstudy", *command.split(), "--help"]
    shown = subprocess.run(words, capture_output=True, text=True, check=True)
    assert f"  simstudy {command}" in shown.stdout.partition("example")[2]
    assert "numpy" not in shown.stderr


def test_the_closing_line_claims_no_file_that_was_left_alone(here, capsys):
    words = ["run", "dgp=normal_means", "replications=5", "plot=false", "--out", "a", "--jobs", "1"]
    main(words)
    assert "Wrote summary.csv in a" in capsys.readouterr().out
    (here / "a" / "summary.csv").write_text("edited")
    main(words)
    assert "summary.csv" not in capsys.readouterr().out
