from dataclasses import replace

import numpy as np
import pytest
from matplotlib.text import Text

from simstudy import InputError, OracleShrinkage, Unshrunk
from simstudy.report.charts.series import Series
from simstudy.report.charts.stacks import draw_stacks
from simstudy.report.plots import axes_of, draw, drawing, save_risk_plot


@pytest.fixture(autouse=True)
def in_style():
    with drawing():
        yield


def risk_figure(results, most_panels=9):
    return draw(Series.of(results, "wmse", "risk"), axes_of(results), most_panels)


def column(results, label, name="value", metric="wmse"):
    summary = results.summary
    return summary[(summary["estimator"] == label) & (summary["metric"] == metric)][name]


def has_line(panel, x, y):
    drawn = (line.get_xydata() for line in panel.lines)
    return any(np.array_equal(xy[~np.isnan(xy[:, 1])], np.c_[x, y]) for xy in drawn)


def test_each_panel_shows_its_own_scenarios_in_order_with_bands_and_exact_values(run_means):
    results = run_means([{"lam": lam, "K": K} for lam in (9, 0, 4) for K in (8, 5)])
    panel = risk_figure(results).axes[1]
    assert panel.get_title(loc="left") == "K = 8"
    value, mcse, exact = (
        column(results, "james_stein", name).loc[[2, 4, 0]] for name in ("value", "mcse", "exact")
    )
    assert has_line(panel, [0, 4, 9], value)
    assert has_line(panel, [0, 4, 9], exact)
    band = np.unique(panel.collections[1].get_paths()[0].vertices[:, 1])
    assert band == pytest.approx(sorted([*(value - 1.96 * mcse), *(value + 1.96 * mcse)]), rel=1e-4)


@pytest.mark.parametrize(
    ("key", "levels", "scales"),
    [
        ("K", [5, 10, 15, 20], ("linear", "linear")),
        ("K", [3, 30, 300], ("log", "log")),
        ("lam", [0, 0.1, 1, 10, 100], ("symlog", "linear")),
    ],
)
def test_scales_suit_the_numbers(run_means, key, levels, scales):
    results = run_means([{key: level} for level in levels], {"unshrunk": Unshrunk()})
    (panel,) = risk_figure(results).axes
    assert (panel.get_xscale(), panel.get_yscale()) == scales


@pytest.mark.parametrize(
    "settings",
    [
        [{"lam": 0}],
        [{"lam": lam} for lam in (0, 1e-4, 1, 100)],
        [{"flag": flag, "snr": snr} for flag in (True, False) for snr in (None, 2)],
        [{"K": K, "lam": 2 * K} for K in (3, 6, 12)],
        [{"name": f"$\\unknown{{{number} with a long name " * 3} for number in range(4)],
    ],
)
def test_every_value_and_every_word_is_inside_the_picture(run_means, labels, settings):
    results = run_means(settings, {labels[0]: OracleShrinkage(), "_" + "long " * 40: Unshrunk()})
    figure = risk_figure(results)
    figure.draw_without_rendering()
    box, (width, height) = figure.get_tightbbox(), figure.get_size_inches()
    assert min(box.x0, box.y0, width - box.x1, height - box.y1) >= 0
    assert r"<b>50% & \$x_1\$" in [text.get_text() for text in figure.findobj(Text)]
    low, high = figure.axes[0].get_ylim() if settings[1:] else figure.axes[0].get_xlim()
    assert results.summary.query("metric == 'wmse'")["value"].between(low, high).all()


@pytest.mark.parametrize(("metric", "scale"), [("coverage[1]", "linear"), ("mse[1]", "log")])
def test_coverage_keeps_a_linear_scale_however_low_it_falls(awkward, metric, scale):
    series = Series.of(awkward, metric, metric)
    falling = np.c_[[0.95, 0.5, 0.1, 0.01], np.zeros((4, 3))]
    series = replace(series, curves=[replace(series.curves[0], numbers=falling)])
    assert draw(series, axes_of(awkward), 9).axes[0].get_yscale() == scale


def test_a_grid_with_too_many_panels_is_drawn_as_nested_loops(run_means):
    results = run_means([{"lam": lam, "K": K} for lam in (0, 1, 2) for K in (5, 8)])
    panel, key = risk_figure(results, most_panels=1).axes
    assert has_line(panel, range(6), column(results, "james_stein").loc[[0, 2, 4, 1, 3, 5]])
    assert [text.get_text() for text in key.texts] == ["lam: 0, 1, 2", "K: 5, 8"]


def test_the_legend_explains_each_special_mark(awkward):
    names = {text.get_text() for text in risk_figure(awkward).legends[0].texts}
    assert {"exact", "no standard error", "truly infinite", "some draws failed"} <= names
    assert "hopeless" not in names


def test_stacks_show_the_squared_bias_within_the_risk(run_means):
    results = run_means([{"lam": 4}])
    risk, bias2 = (Series.of(results, metric, "") for metric in ("wmse", "bias2"))
    widths = [bar.get_width() for bar in draw_stacks(risk, bias2, []).axes[0].patches]
    assert widths[1::2] == [
        column(results, "james_stein", metric=m).item() for m in ("wmse", "bias2")
    ]


def test_the_risk_plot_replaces_its_own_file_and_no_other(run_means):
    results = run_means([{}])
    first = save_risk_plot(results).read_bytes()
    path = save_risk_plot(results)
    assert first.startswith(b"\x89PNG")
    assert path.read_bytes() == first
    path.write_text("mine")
    with pytest.raises(InputError, match=r"risk\.png was not made by simstudy"):
        save_risk_plot(results)
    assert path.read_text() == "mine"
