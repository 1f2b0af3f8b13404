import re
from html import unescape

import pytest

from simstudy import Regression, Results, Unshrunk
from simstudy.report import page as writing
from simstudy.report.contents import automatic_tables
from simstudy.store.manifest import MetricRecord


@pytest.fixture(scope="module")
def page(awkward):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Results, "replications", None)  # a report must never hold them all in memory
        return awkward.report().read_text(encoding="utf-8")


def test_the_page_loads_nothing(page):
    targets = re.findall(r'(?:src|href)="(.{5})', page)
    assert "data:" in targets
    assert all(target.startswith(("data:", "#")) for target in targets)
    assert not re.search(r"<script|<link|url\(|@import", page)


def test_the_page_tells_the_whole_study_and_keeps_text_as_text(page, awkward, labels):
    assert not re.search("<b>|<i>|<e>", page)
    facts = [awkward.aim, "Ridge(penalty=5.0)", "needs p < n"]
    facts += [scenario.dgp for scenario in awkward.scenarios]
    text = unescape(page)
    for fact in (*facts, *labels, *awkward.failures["message"]):
        assert fact in text


def test_a_notebook_shows_the_main_table_with_text_as_text(awkward, labels):
    html = awkward._repr_html_()
    assert not re.search("<b>|<i>|<e>|<script", html)
    assert all(words in unescape(html) for words in (*labels, "too <i>large", "<table>"))


def test_every_file_that_the_page_names_is_written(page, awkward):
    named = set(re.findall("<code>((?:tables|plots)/.*?)</code>", page))
    assert {"plots/wmse_ratio.pdf", "plots/coverage_1.pdf", "tables/coefficients.tex"} <= named
    assert all((awkward.folder / name).is_file() for name in named)


def test_a_files_name_depends_on_its_own_metric_alone(run_study_of):
    def names(*metrics):
        functions = dict.fromkeys(metrics, lambda estimate, truth: 1.0)
        results = run_study_of("dgp=normal_means", "dgp.K=5,6", metrics=functions, replications=2)
        tables = automatic_tables(results.view()).items()
        return {spec.metrics[0]: name for name, spec in tables if spec.metrics[0] in metrics}

    few, more = names("second", "a/B"), names("first", "second", "Second", "a/b", "a/B")
    assert few["second"] == "custom_second" and few.items() <= more.items()
    assert len({name.lower() for name in more.values()}) == 5
    assert all(re.fullmatch(r"\w+", name) for name in more.values())


@pytest.mark.parametrize("settings", [[{}], [{"K": 5}, {"K": 8}]])
def test_a_new_measure_appears_by_its_record_alone(run_means, settings):
    results = run_means(settings)
    results.summary["metric"] = results.summary["metric"].replace("mse", "kurtosis")
    record = MetricRecord(measure="kurtosis", estimand=None, title="Peak", description="Fourth.")
    results.metrics["kurtosis"] = record
    page = results.report().read_text(encoding="utf-8")
    assert re.search("(<summary>|<th colspan=.2.>)Peak", page) and "Fourth." in page


def test_a_study_in_which_everything_failed_has_a_report_and_a_plot(run_study_of):
    results = run_study_of(dgp=Regression(), estimator={"a": lambda X, y: 1 / 0}, replications=2)
    assert "ZeroDivisionError" in results.report().read_text(encoding="utf-8")
    assert writing.refresh(results, plot=True) == []
    assert (results.folder / "risk.png").exists()


def test_a_declared_name_replaces_an_automatic_one(run_means):
    presentation = {"tables": {"wmse": {"caption": "Mine"}}, "figures": {"wmse": {"metric": "mse"}}}
    results = run_means([{}], presentation=presentation)
    results.report()
    assert r"\caption{Mine}\label{tab:wmse}" in (results.folder / "tables/wmse.tex").read_text()
    assert ",mse," in (results.folder / "plots/wmse.csv").read_text()


def test_a_second_report_is_the_same_and_leaves_users_files_alone(run_means, capsys):
    results = run_means([{}], {"unshrunk": Unshrunk()})
    first = results.report().read_bytes()
    edited, copy = results.folder / "tables/wmse.tex", results.folder / "tables/for_paper.tex"
    copy.write_bytes(original := edited.read_bytes())
    edited.write_text("mine")
    assert results.report().read_bytes() == first
    assert (edited.read_text(), copy.read_bytes()) == ("mine", original)
    assert str(edited) in capsys.readouterr().err


def test_a_run_refreshes_the_files_that_are_there_and_adds_none(run):
    study = "dgp=normal_means", "estimator=unshrunk", "tables.main.digits=3"
    results = run(*study, "dgp.K=5,6", replications=5)
    tables = results.folder / "tables"
    assert not tables.exists()
    results.report()
    run(*study, replications=9, out=results.folder)
    assert all("9 replications" in (tables / name).read_text() for name in ("wmse.md", "main.tex"))
    assert not (tables / "bias2.tex").exists()  # one scenario has no such table


def test_the_risk_plot_replaces_its_own_file_and_no_other(run_means):
    results = run_means([{}])
    path = results.folder / "risk.png"
    writing.refresh(results, plot=True)
    assert path.read_bytes().startswith(b"\x89PNG")
    writing.refresh(results, plot=False)
    assert not path.exists()
    path.write_text("mine")
    assert (writing.refresh(results, plot=True), path.read_text()) == ([path], "mine")


def test_tables_show_the_median_penalty_and_not_the_mean(awkward):
    shown = {name for spec in automatic_tables(awkward.view()).values() for name in spec.metrics}
    assert set(awkward.summary["metric"]) - shown == {"penalty"}
    assert "median_penalty" in shown
