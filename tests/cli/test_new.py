import shlex

import numpy as np
import pytest

from simstudy.cli.main import main
from simstudy.config import load_study


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("name", ["mine", "numpy", "paper/2nd étude.yml", "v1.2", "研究"])
def test_the_printed_command_names_a_study_whose_estimator_works(name, capsys):
    assert main(["new", name]) == 0
    *command, study = shlex.split(capsys.readouterr().out.splitlines()[-1])
    assert command == ["simstudy", "run"]
    estimator = load_study(study).scenarios[0].estimators["adaptive_lasso"]
    rng = np.random.default_rng(1)
    X, beta = rng.normal(size=(200, 6)), np.array([2.0, -1, 0, 0, 0, 0])
    fit = estimator.method(X, X @ beta + 0.1 * rng.normal(size=200), np.arange(200) % 5)
    np.testing.assert_allclose(fit, beta, atol=0.04)


@pytest.mark.parametrize("existing", ["mine.yaml", "mine.yml", "mine_methods.py"])
def test_nothing_is_overwritten(existing, tmp_path, capsys):
    (tmp_path / existing).write_text("precious")
    assert main(["new", "mine"]) == 2
    assert f"{existing} exists already" in capsys.readouterr().err
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {existing: "precious"}


@pytest.mark.parametrize("name", ["", ".", "..", "dgp=sparse"])
def test_a_name_that_could_not_be_run_is_refused(name, tmp_path):
    assert main(["new", name]) == 2
    assert not list(tmp_path.iterdir())


def test_the_general_study_finds_the_median_better_in_heavy_tails(run):
    assert main(["new", "tails", "--kind", "general"]) == 0
    summary = run("tails.yaml", "dgp.df=3,30", replications=400).summary
    heavy, light = summary.query("estimator == 'median' and metric == 'rmse_ratio[centre]'").value
    assert heavy < 1 < light
