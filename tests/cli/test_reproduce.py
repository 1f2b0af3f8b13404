import pandas as pd
import pytest

import simstudy
from simstudy.cli.main import main

# At zero, the unshrunk estimate has the risk K, and James and Stein's has the risk 2.
STUDY = """
dgp: normal_means
estimator: [unshrunk, james_stein]
replications: 5000
plot: false
grid: {dgp.K: [8, 12], dgp.noncentrality: [0, 5]}
tables: {main: {metrics: wmse}}
published:
  exact:
    source: Theory
    where: {dgp.noncentrality: 0}
    metric: wmse
    se: 0
    columns: [dgp.K, estimator, value, note]
    rows: [[8, unshrunk, 8], [12, unshrunk, 12], [12, james_stein, 2]]
"""


@pytest.fixture
def reproduce(here):
    def reproduce(*words, text=STUDY):
        (here / "study.yaml").write_text(text)
        return main(["reproduce", "study.yaml", *words, "--jobs", "1"])

    return reproduce


def compared():
    return pd.read_csv("results/study/published.csv", keep_default_na=False)


def test_true_numbers_agree_and_only_their_part_of_the_grid_runs(reproduce, here, capsys):
    assert reproduce() == 0
    assert "3 of 3 in agreement." in capsys.readouterr().out
    columns = "estimator metric published published_se value mcse z verdict note"
    assert list(compared()) == ["dgp.K", "dgp.noncentrality", *columns.split()]
    results = simstudy.load("results/study")
    assert len(results.scenarios) == 2
    assert (here / "results/study/tables/main.tex").exists()
    again = simstudy.run(*results.manifest["arguments"], jobs=1)
    assert again.computed == 0 and again.summary.equals(results.summary)


def test_the_whole_grid_runs_if_a_declared_table_needs_it(reproduce):
    assert reproduce("tables.main.where.dgp.noncentrality=5") == 0
    assert len(simstudy.load("results/study").scenarios) == 4


@pytest.mark.parametrize(("row", "code"), [("3]", 1), ("3, A misprint]", 0)])
def test_a_difference_fails_unless_it_has_a_note(reproduce, capsys, row, code):
    assert reproduce(text=STUDY.replace("james_stein, 2]", f"james_stein, {row}")) == code
    assert compared().verdict.tolist() == ["agrees", "agrees", "differs"]
    assert ("A misprint" in capsys.readouterr().out) == (compared().note[2] != "") == (code == 0)


@pytest.mark.parametrize(
    ("override", "verdicts"),
    [
        ("dgp.K=12", "differs agrees agrees"),
        ("dgp.K=12,8,20", "agrees agrees agrees"),
        ("dgp.noncentrality=9", "agrees agrees differs"),
        ("seed=1,2", "agrees " * 6),
        ("estimator=unshrunk", "agrees agrees"),
    ],
)
def test_numbers_are_matched_on_the_keys_that_are_not_overridden(reproduce, override, verdicts):
    assert reproduce(override) == ("differs" in verdicts)
    assert compared().verdict.tolist() == verdicts.split()


def test_no_note_excuses_a_number_that_was_not_computed(reproduce, here, capsys):
    (here / "broken.py").write_text("def fail(estimate, V):\n    raise ValueError('never')\n")
    text = STUDY.replace("james_stein]", "james_stein: {_target_: broken.fail}]")
    assert reproduce("replications=5", text=text.replace("stein, 2]", "stein, 2, Known]")) == 1
    assert "no value" in capsys.readouterr().out


def test_a_later_run_brings_the_comparison_up_to_date(reproduce, here):
    assert reproduce() == 0
    later = simstudy.run("study.yaml", "seed=2", jobs=1)
    assert compared().value.tolist() == pytest.approx(later.published.value.tolist(), rel=1e-12)
    simstudy.run("study.yaml", "~published", jobs=1)
    assert not (here / "results/study/published.csv").exists()


@pytest.mark.parametrize(
    ("words", "text", "message"),
    [
        (["default"], STUDY, "default: It declares no published numbers"),
        (["estimator=stein"], STUDY, "none of the estimators"),
        ([], STUDY.replace("[8, unshrunk", "[9, unshrunk"), "dgp.K is 9, which matches no scen"),
    ],
)
def test_a_mistake_is_found_before_anything_runs(reproduce, here, capsys, words, text, message):
    assert reproduce(*words, text=text) == 2
    assert message in capsys.readouterr().err
    assert not (here / "results").exists()
