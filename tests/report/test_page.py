import re
from html import unescape

import pytest

from simstudy import InputError, Regression, Unshrunk
from simstudy.engine.study import Scenario
from simstudy.estimators.custom import Custom
from simstudy.report.contents import plots_of, tables_of
from simstudy.report.files import SIGNATURE
from simstudy.report.page import write_report
from simstudy.report.plots import drawing
from simstudy.report.results import Results
from simstudy.report.tables import Cell


@pytest.fixture(scope="module")
def page(awkward):
    with pytest.MonkeyPatch.context() as patch:
        patch.delattr(Results, "replications")  # a report must never hold them all in memory
        return write_report(awkward).read_text(encoding="utf-8")


def test_the_page_loads_nothing(page):
    targets = re.findall(r'(?:src|href)="(.{5})', page)
    assert "data:" in targets
    assert all(target.startswith(("data:", "#")) for target in targets)
    assert not re.search(r"<script|<link|url\(|@import", page)


def test_the_page_tells_the_whole_study_and_keeps_text_as_text(page, awkward, labels):
    assert not re.search("<b>|<i>|<e>", page)
    facts = [awkward.aim, awkward.manifest["command"], "Ridge(penalty=5.0)", "needs p < n"]
    facts += [scenario.dgp for scenario in awkward.scenarios]
    text = unescape(page)
    for fact in (*facts, *labels, *awkward.failures["message"], *awkward.failures["replay"]):
        assert fact in text


def test_every_file_that_the_page_names_is_written(page, awkward):
    named = set(re.findall("<code>((?:tables|plots)/.*?)</code>", page))
    assert {"plots/wmse_ratio.pdf", "plots/coverage_1.pdf", "tables/custom1_max_e.tex"} <= named
    assert all((awkward.folder / name).is_file() for name in named)


def test_the_baseline_beside_itself_has_no_error_and_no_closed_form(awkward):
    tables = tables_of(awkward)
    for name, value in ("wmse_ratio", "1"), ("wmse_difference", "0"):
        column = tables[name].heads.index("=1+1")
        assert {row[column] for row in tables[name].rows} == {Cell(value)}


def test_exact_values_get_a_table_of_their_own(awkward, labels):
    exact = tables_of(awkward)["wmse"].exact()
    assert (exact.heads, exact.stubs) == (labels[:1], [["5"], ["19"]])
    assert float(exact.rows[0][0].value) == pytest.approx(5 / (20 - 5 - 2), abs=0.005)
    assert exact.rows[1][0].value == "inf"


def test_a_large_grid_gains_a_nested_loop_plot(run_means):
    results = run_means([{"lam": lam, "z": z} for lam in range(25) for z in "ab"])
    with drawing():
        assert [plot.name for plot in plots_of(results)] == ["wmse", "nested_loop", "bias_variance"]


def test_a_study_in_which_everything_failed_has_a_report(run_scenarios):
    estimators = {"broken": Custom(lambda X, y: 1 / 0)}
    results = run_scenarios([Scenario(dgp=Regression(), estimators=estimators, replications=2)])
    assert "ZeroDivisionError" in write_report(results).read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["report.html", "tables/wmse.tex", "plots"])
def test_someone_elses_file_stops_the_report_before_anything_is_written(run_means, name):
    results = run_means([{}], {"unshrunk": Unshrunk()})
    path = results.folder / name
    path.parent.mkdir(exist_ok=True)
    path.write_text("mine")
    before = set(results.folder.rglob("*"))
    with pytest.raises(InputError, match="was not made by simstudy"):
        write_report(results)
    assert (path.read_text(), set(results.folder.rglob("*"))) == ("mine", before)


def test_a_second_report_is_the_same_and_clears_only_its_own_leftovers(run_means):
    results = run_means([{}], {"unshrunk": Unshrunk()})
    first = write_report(results).read_bytes()
    leftover, notes = results.folder / "tables/penalty.tex", results.folder / "tables/notes.md"
    leftover.write_text(f"% {SIGNATURE}")
    notes.write_text("mine")
    assert write_report(results).read_bytes() == first
    assert (leftover.exists(), notes.read_text()) == (False, "mine")
