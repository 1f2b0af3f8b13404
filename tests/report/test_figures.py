"""Figures of the summary."""

import re

import matplotlib
import numpy as np
import pytest
from matplotlib import pyplot

from simstudy import Shrinkage, Unshrunk
from simstudy.report.contents import automatic_figures, risk_figure


def has_line(panel, x, y):
    drawn = (line.get_xydata() for line in panel.lines)
    return any(np.array_equal(xy[~np.isnan(xy[:, 1])], np.c_[x, y]) for xy in drawn)


def legend(figure):
    return [text.get_text() for text in figure.legends[0].texts]


def test_each_panel_shows_its_own_scenarios_in_order_with_bands_and_exact_values(means, number):
    panel = means.plot().axes[1]
    assert panel.get_title() == "K = 5"
    value, mcse, exact = (
        number(means, "james_stein", name).loc[[3, 5, 1]] for name in ("value", "mcse", "exact")
    )
    assert has_line(panel, [0, 4, 9], value)
    assert has_line(panel, [0, 4, 9], exact)
    band = np.unique(panel.collections[1].get_paths()[0].vertices[:, 1])
    assert band == pytest.approx(sorted([*(value - 1.96 * mcse), *(value + 1.96 * mcse)]), rel=1e-4)


def test_intervals_and_exact_values_can_be_left_out(means):
    figure = means.plot(intervals=False, exact=False)
    assert not figure.axes[0].collections
    assert legend(figure) == ["Unshrunk", "James–Stein"]


def test_roles_choose_the_axis_the_lines_and_the_panels(means, number):
    figure = means.plot(x="K", hue="lam", estimators=["james_stein", "unshrunk"])
    assert [panel.get_title() for panel in figure.axes] == ["James–Stein", "Unshrunk"]
    assert legend(figure)[:3] == ["lam = 9", "lam = 0", "lam = 4"]
    assert has_line(figure.axes[0], [5, 8], number(means, "james_stein").loc[[5, 4]])


def test_the_numbers_beside_a_figure_are_the_summarys(means, number):
    numbers = means.plot(where={"K": 5}, estimators="james_stein").numbers
    assert numbers[["lam", "K"]].to_numpy().tolist() == [[9, 5], [0, 5], [4, 5]]
    assert numbers["value"].tolist() == number(means, "james_stein").loc[[1, 3, 5]].tolist()


def test_the_pdf_has_exactly_the_declared_size_whatever_the_users_settings(means):
    with matplotlib.rc_context({"savefig.bbox": "tight"}):
        pdf = means.plot(width=3.3, height=2.5).encode("pdf")
    box = re.search(rb"/MediaBox \[ 0 0 (\S+) (\S+) \]", pdf)
    assert [float(points) / 72 for points in box.groups()] == pytest.approx([3.3, 2.5])
    assert b"/Type3" not in pdf


@pytest.mark.parametrize("kind", ["line", "heatmap", "histogram", "box", "scatter"])
def test_nothing_global_changes(means, kind):
    before = matplotlib.rcParams.copy(), pyplot.get_fignums()
    means.plot(kind=kind, where={"K": 5, "lam": [0, 4]}).encode("png", dpi=30)
    assert (matplotlib.rcParams.copy(), pyplot.get_fignums()) == before


def test_eight_lines_differ_without_their_colours(crowded):
    handles = crowded.plot(where={"K": 5}).legends[0].legend_handles[:8]
    assert len({handle.get_marker() for handle in handles}) == 8


@pytest.mark.parametrize(
    ("key", "levels", "scales"),
    [
        ("K", [5, 10, 15, 20], ("linear", "linear")),
        ("K", [3, 30, 300], ("log", "log")),
        ("lam", [0, 0.1, 1, 10, 100], ("symlog", "linear")),
    ],
)
def test_scales_suit_the_numbers_unless_they_are_declared(run_means, key, levels, scales):
    results = run_means([{key: level} for level in levels], {"unshrunk": Unshrunk()})
    (panel,) = results.plot().axes
    assert (panel.get_xscale(), panel.get_yscale()) == scales
    (panel,) = results.plot(logx=False, logy=True, xlim=[1, 7], ylim=[2, 900]).axes
    assert (panel.get_xscale(), panel.get_yscale()) == ("linear", "log")
    assert (panel.get_xlim(), panel.get_ylim()) == ((1, 7), (2, 900))


def test_each_metric_has_its_own_scale_and_coverage_its_nominal_level(awkward):
    figure = awkward.plot(metric=["wmse", "coverage[1]"])
    risk, coverage = figure.axes
    assert (risk.get_yscale(), coverage.get_yscale()) == ("log", "linear")
    assert has_line(coverage, [0, 1], [0.95, 0.95])
    assert not has_line(risk, [0, 1], [0.95, 0.95])


@pytest.mark.parametrize("kind", ["line", "point", "nested_loop", "heatmap"])
def test_the_legend_explains_each_special_mark(awkward, kind):
    names = legend(awkward.plot(kind=kind))
    assert {"No standard error", "Truly infinite", "Some draws failed"} <= set(names)
    assert "hopeless" not in names


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", ["line", "nested_loop"])
def test_a_value_with_no_error_is_drawn_hollow_and_has_no_interval(run_means, kind):
    results = run_means([{"lam": lam} for lam in range(3)], {"unshrunk": Unshrunk()})
    results.summary["mcse"] = np.array([np.inf, 0.5, np.nan])[results.summary.index]
    figure = results.plot(kind=kind)
    (panel,), value = figure.axes, figure.numbers["value"]
    [hollow] = [line for line in panel.lines if line.get_markerfacecolor() == "white"]
    assert hollow.get_xdata().tolist() == [0, 2]
    [bar] = panel.collections[-1].get_segments()
    assert bar.ravel() == pytest.approx([1, value[1] - 0.98, 1, value[1] + 0.98], abs=1e-4)


def test_nested_loops_visit_every_scenario_with_the_last_key_innermost(means, number):
    (panel,) = means.plot(kind="nested_loop", x=["K", "lam"]).axes
    assert has_line(panel, range(6), number(means, "james_stein").loc[[3, 5, 1, 2, 4, 0]])
    assert [text.get_text() for text in panel.texts] == ["lam: 0, 4, 9", "K: 5, 8"]


def test_a_heatmaps_cells_rise_to_the_right_and_upwards(means, number):
    panel = means.plot(kind="heatmap", x="lam", y="K", estimators="james_stein").axes[0]
    expected = number(means, "james_stein").loc[[3, 5, 1, 2, 4, 0]].to_numpy().reshape(2, 3)
    assert np.array_equal(panel.collections[0].get_array(), expected)
    assert [label.get_text() for label in panel.get_yticklabels()] == ["5", "8"]
    assert panel.get_ylim() == (0, 2)
    assert float(panel.texts[0].get_text()) == pytest.approx(expected[0, 0], abs=0.005)


def test_stacks_show_the_squared_bias_within_the_risk(run_means, number):
    results = run_means([{"lam": 4}])
    widths = [bar.get_width() for bar in results.plot(kind="bias_variance").axes[0].patches]
    parts = [number(results, "james_stein", metric=metric).item() for metric in ("wmse", "bias2")]
    assert widths[2:] == pytest.approx(parts)


@pytest.mark.parametrize("kind", ["line", "point"])
def test_published_points_are_overlaid_where_they_belong(run_means, kind):
    table = {"source": "A paper", "estimator": "unshrunk", "metric": "wmse"}
    table |= {"columns": ["lam", "value", "se"], "rows": [[1.0, 17.5, 0.25]]}
    settings = [{"lam": lam} for lam in (0, 1, 2)]
    results = run_means(settings, {"unshrunk": Unshrunk()}, {"published": {"one": table}})
    figure = results.plot(kind=kind)
    assert has_line(figure.axes[0], [1], [17.5])
    assert figure.axes[0].get_ylim()[1] > 17.5
    assert "Published" in legend(figure)
    assert "17.5</span>" in results.report().read_text(encoding="utf-8")


def test_a_large_grid_gets_nested_loops(run_means):
    settings = [{"lam": lam, "z": z} for lam in range(14) for z in "abcdefghijklm"]
    view = run_means(settings, replications=2).view()
    assert risk_figure(view).kind == "nested_loop"
    assert [name for name, _ in automatic_figures(view)] == ["wmse", "nested_loop", "bias_variance"]


def test_no_automatic_figure_has_a_panel_for_each_of_very_many_estimators(run_means):
    estimators = {str(w): Shrinkage(w=w / 70) for w in range(70)}
    view = run_means([{"lam": lam} for lam in range(16)], estimators, replications=2).view()
    assert [name for name, _ in automatic_figures(view)] == ["wmse"]
