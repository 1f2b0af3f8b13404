import pytest

from simstudy import InputError
from simstudy.report.declarations import declared_figures, declared_tables


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"colum": "K"}, "colum is not an option. Did you mean 'col'?"),
        ({"kind": "histgram"}, "Did you mean 'histogram'?"),
        ({"metric": "wsme"}, "Did you mean 'wmse'?"),
        ({"x": "lambda"}, "x names lambda, which is not swept. Did you mean 'lam'?"),
        ({"estimators": ["stein"]}, "The choices are unshrunk, james_stein."),
        ({"where": {"K": 6}}, "where.K is 6, which no scenario has. The choices are 8, 5."),
        ({"where": {"n": 6}}, "where names n, which is not swept."),
        ({"x": "K", "col": "K"}, "col names K, as x does"),
        ({"bins": 10}, "bins has no effect in a line figure"),
        ({"row": "K", "wrap": 2}, "wrap has no effect together with row"),
        ({"width": 0}, "width is 0, but it should be greater than or equal to 1"),
        ({"ylim": [2, 1]}, "ylim must give the lower limit first"),
        ({"ylim": [0, 1], "logy": True}, "ylim must be above zero"),
        ({"kind": "heatmap", "metric": ["wmse", "mse"]}, "a heatmap figure shows one"),
        ({"kind": "scatter", "estimators": "unshrunk"}, "compares two or more"),
        ({"kind": "histogram", "metric": "bias2"}, "metric names bias2, which the study lacks."),
        ({"kind": "bias_variance", "metric": "bias2"}, "must be wmse, or the mse of one estimand"),
        ({"kind": "zip"}, "Follow one, as with coefficients=1."),
        ({"row": ["K", "estimator"], "height": 1}, "height leaves the panels no room"),
    ],
)
def test_a_mistake_in_a_figure_is_named_with_the_choices(means, options, message):
    with pytest.raises(InputError) as refusal:
        means.plot(**options)
    assert message in str(refusal.value)


def test_too_many_panels_are_refused(crowded):
    with pytest.raises(InputError, match="leaves 168 panels"):
        crowded.plot(x="K", col="lam", row="estimator")


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"../main": {}}, "names files"),
        ({"main": {}, "Main": {}}, "in case alone"),
        ({"all": {}}, "the document of all tables"),
        ({"metrics": ["wmse"]}, "must be a name with options under it"),
        (["main"], "must give each a name"),
        (
            {"main": {"metric": "wmse"}},
            "tables.main.metric is not an option. Did you mean 'metrics'",
        ),
    ],
)
def test_a_malformed_declaration_is_refused(tables, message):
    with pytest.raises(InputError, match=message):
        declared_tables({"tables": tables})


def test_keys_are_written_as_in_a_grid_or_as_a_list():
    figures = declared_figures({"figures": {"a": {"col": "n, p"}, "b": {"col": ["n", "p"]}}})
    assert figures["a"].col == figures["b"].col == ("n", "p")


def test_a_declared_figure_or_table_is_a_starting_point(run_means):
    presentation = {"figures": {"a": {"width": 3, "metric": "mse"}}, "tables": {"b": {"digits": 1}}}
    results = run_means([{}], presentation=presentation)
    figure = results.plot("a", width=4)
    assert (figure.get_figwidth(), set(figure.numbers["metric"])) == (4, {"mse"})
    assert r"\label{tab:b}" in results.table("b").to_latex()
    with pytest.raises(InputError, match="write metric='wmse'"):
        results.plot("wmse")


@pytest.mark.parametrize(("metric", "measure"), [("sd[1]", "sd"), ("median_wmse", "median_wmse")])
def test_a_measure_on_request_is_refused_with_the_way_to_get_it(run_study_of, metric, measure):
    study = {"dgp": "sparse", "estimator": "ols", "coefficients": [1], "replications": 20}
    tables = {"main": {"metrics": [metric]}}
    with pytest.raises(InputError, match=rf"`measures: \[{measure}\]`"):
        run_study_of(**study, tables=tables)
    assert run_study_of(**study, tables=tables, measures=[measure]).table("main").rows
