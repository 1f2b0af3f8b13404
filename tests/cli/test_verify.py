import subprocess
import sys

import pandas as pd
import pytest

from simstudy.checks import CHECKS
from simstudy.cli.main import main
from simstudy.core.errors import FitError
from simstudy.estimators.lasso import Lasso
from simstudy.estimators.stein import SteinRule

ONE_CASE = ["28.12", "dgp.K=7", "dgp.noncentrality=5", "seed=3"]


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def rows(folder="results/verify"):
    return pd.read_csv(f"{folder}/verify.csv", dtype={"check": str})


def test_a_check_passes_and_leaves_only_its_table(capsys, tmp_path):
    assert main(["verify", *ONE_CASE, "--jobs", "1"]) == 0
    table, output = rows(), capsys.readouterr().out
    assert list(table) == ["check", "claim", "verdict", "expected", "observed", "mcse"]
    assert (set(table.check), set(table.verdict)) == ({"28.12"}, {"pass"})
    assert table.claim.is_unique
    assert CHECKS["28.12"] in output
    assert f"All {len(table)} claims pass." in output
    assert not list(tmp_path.rglob("*.parquet"))


def test_the_table_does_not_depend_on_the_workers():
    for jobs in "12":
        assert main(["verify", *ONE_CASE, "--jobs", jobs, "--out", jobs]) == 0
    pd.testing.assert_frame_equal(rows("1"), rows("2"), check_exact=True)


def test_later_stages_are_decided_without_remarks(capsys):
    # At K = 6 and λ = 0 the weighted loss is bounded, but its largest values look heavy-tailed.
    assert main(["verify", "28.12", "dgp.K=4,6", "dgp.noncentrality=0", "--jobs", "1"]) == 0
    assert capsys.readouterr().err == ""


def test_twenty_replications_are_inconclusive(capsys):
    assert main(["verify", "28.12", "replications=20", "--jobs", "1"]) == 1
    table = rows()
    assert set(table.verdict[table.mcse > 0]) == {"inconclusive"}
    assert set(table.verdict[table.mcse == 0]) == {"pass"}
    assert "2,000 are needed" in capsys.readouterr().out


def test_a_fault_is_shown_and_exits_1(monkeypatch, capsys):
    monkeypatch.setattr(SteinRule, "constant", lambda rule, K: K if rule.c is None else rule.c)
    assert main(["verify", *ONE_CASE, "--jobs", "1"]) == 1
    assert "fail" in set(rows().verdict)
    (line,) = (line for line in capsys.readouterr().out.splitlines() if "wmse is K −" in line)
    assert line.split()[-1] == "fail"


def test_one_failed_fit_fails_its_claims_and_says_why(monkeypatch, capsys):
    real = Lasso.fit_block

    def fit_block(lasso, data):
        if data.first == 7:
            raise FitError("Planted [b]here[/b].")
        return real(lasso, data)

    monkeypatch.setattr(Lasso, "fit_block", fit_block)
    assert main(["verify", "29.3", "dgp.n=200", "dgp.p=20", "--jobs", "1"]) == 1
    assert set(rows().verdict) == {"fail"}
    assert "Planted [b]here[/b]." in capsys.readouterr().out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("28.12 dgp.K=2", "assumes K > 2"),
        ("29.2 dgp.p=50", "assumes p < n"),
        ("norms --jobs 0", "jobs is 0"),
    ],
)
def test_bad_input_exits_2_and_writes_nothing(words, message, capsys, tmp_path):
    assert main(["verify", *words.split()]) == 2
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_someone_elses_folder_is_left_alone(tmp_path):
    (tmp_path / "verify.csv").write_text("mine")
    assert main(["verify", "norms", "--out", str(tmp_path)]) == 2
    assert (tmp_path / "verify.csv").read_text() == "mine"


def test_the_table_is_replaced_until_someone_edits_it(tmp_path, capsys):
    table, command = tmp_path / "results/verify/verify.csv", ["verify", "--jobs", "1"]
    assert main([*command, *ONE_CASE]) == main([*command, "norms"]) == 0
    assert set(rows().check) == {"norms"}
    table.write_text("edited")
    capsys.readouterr()
    assert main([*command, "norms"]) == 0
    output = capsys.readouterr()
    assert table.read_text() == "edited"
    assert "verify.csv was edited" in output.err
    assert "Every case is in" not in output.out


def test_naming_the_checks_imports_nothing_heavy():
    code = "import sys, simstudy.cli.verify; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
