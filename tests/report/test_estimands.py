"""A study that is no regression, and figures of its replications."""

import io
import warnings

import numpy as np
import pytest
from rich.console import Console
from scipy import stats

import simstudy
from simstudy import Draw, Estimate, InputError
from simstudy.report.contents import risk_figure
from simstudy.report.terminal import show

AT = {"where": {"dgp.n": 10}}


def sample(rng, n=10):
    return Draw({"x": 3 + rng.normal(size=n)}, truth={"mu": 3.0})


def mean(x):
    return Estimate(x.mean(), se=x.std(ddof=1) / len(x) ** 0.5, df=len(x) - 1)


def hasty(x):
    if x[0] > 4:
        warnings.warn("a <large> first value", stacklevel=1)
    return Estimate(x[:3].mean(), se=0.3)


def informed(x, truth):
    return (x.mean() + truth["mu"]) / 2


STUDY = {
    "dgp": sample,
    "estimator": {"mean": mean, "hasty": hasty, "informed": informed},
    "grid": {"dgp.n": [10, 20]},
    "replications": 200,
}


@pytest.fixture(scope="module")
def scalar(run_study_of):
    return run_study_of(**STUDY)


@pytest.fixture(scope="module")
def fits(scalar):
    return {label: scalar.replications(0, label) for label in STUDY["estimator"]}


@pytest.fixture(scope="module")
def texts(scalar):
    console = Console(file=io.StringIO(), width=200)
    scalar.notes = ["Mind the gap."]
    show(scalar, console)
    page = scalar.report().read_text(encoding="utf-8")
    latex = (scalar.folder / "tables/rmse_mu.tex").read_text(encoding="utf-8")
    return {"terminal": console.file.getvalue(), "page": page, "latex": latex}


def test_a_run_ends_with_the_rmse_bias_coverage_and_rejection(scalar, texts):
    names = [f"{measure}[mu]" for measure in ("rmse", "bias", "coverage", "rejection")]
    assert all(name in texts["terminal"] for name in names)
    assert list(risk_figure(scalar.view()).metric) == names
    for name in "rmse_mu", "bias_mu", "coverage_mu", "rejection_mu", "bias_variance":
        assert f"plots/{name}.pdf" in texts["page"]
    assert "tables/estimands.tex" in texts["page"]


@pytest.mark.parametrize("form", ["terminal", "page", "latex"])
def test_warnings_oracles_and_notes_stand_beside_the_numbers(texts, fits, form):
    count = fits["hasty"]["warning"].count()
    assert 10 < count < 60  # P(x > 4) is 0.16
    for words in f"{count} warned", "first value", "is an oracle", "Mind the gap.":
        assert words in texts[form]


def test_a_legend_names_an_oracle(scalar):
    assert "informed (oracle)" in [text.get_text() for text in scalar.plot().legends[0].texts]


def test_a_histogram_counts_every_replication_under_the_normal_curve(scalar, fits):
    figure = scalar.plot(kind="histogram", metric="t[mu]", estimators="mean", bins=10, **AT)
    counts, edges = np.histogram(fits["mean"]["t[mu]"], 10)
    assert figure.numbers["count"].tolist() == counts.tolist()
    heights = figure.axes[0].collections[0].get_paths()[0].vertices[:, 1]
    assert set(np.round(heights * 200 * (edges[1] - edges[0]), 9)) == {0, *counts}
    x, y = figure.axes[0].lines[0].get_data()
    assert y == pytest.approx(stats.norm.pdf(x))


def test_a_histogram_says_what_share_it_leaves_out(scalar, fits):
    options = {"metric": "estimate[mu]", "estimators": "mean", "xlim": [3, 9]}
    figure = scalar.plot(kind="histogram", **options, **AT)
    below = (fits["mean"]["estimate[mu]"] < 3).mean()
    area = figure.numbers.eval("density * (right - left)").sum()
    assert area == pytest.approx(1 - below)
    assert f"{100 * below:.3g}% lie outside" in figure.legends[0].texts[-1].get_text()


@pytest.mark.parametrize("kind", ["histogram", "qq", "box"])
def test_infinite_values_are_counted_and_not_passed_over(run_study_of, kind):
    def overconfident(x):
        return Estimate(x.mean(), se=0.0 if x[0] > 3.5 else 0.3)

    results = run_study_of(dgp=sample, estimator={"a": overconfident}, replications=50)
    share = np.isinf(results.replications()["t[mu]"]).mean()
    figure = results.plot(kind=kind, metric="t[mu]")
    assert 0.1 < share < 0.5
    assert f"Up to {100 * share:.3g}%" in figure.legends[0].texts[-1].get_text()


def test_a_qq_figure_has_order_statistics_at_their_normal_scores(scalar, fits):
    numbers = scalar.plot(kind="qq", metric="t[mu]", estimators="hasty", **AT).numbers
    ranks = np.searchsorted(np.sort(fits["hasty"]["t[mu]"]), numbers["value"])
    assert (ranks[0], ranks[-1]) == (0, 199)
    assert numbers["normal"].to_numpy() == pytest.approx(stats.norm.ppf((ranks + 0.5) / 200))


def test_boxes_are_at_each_estimators_quartiles(scalar, fits):
    figure = scalar.plot(kind="box", **AT)
    for place, (box, own) in enumerate(zip(figure.axes[0].patches, fits.values(), strict=True)):
        extent, quartiles = box.get_path().get_extents(), own["estimate[mu]"].quantile([0.25, 0.75])
        assert extent.intervalx == pytest.approx(quartiles.to_numpy())
        assert extent.intervaly.mean() == pytest.approx(place)


def test_a_scatter_figure_pairs_the_same_draws(scalar, fits):
    panel = scalar.plot(kind="scatter", estimators=["hasty", "mean"], **AT).axes[0]
    expected = np.c_[fits["hasty"]["estimate[mu]"], fits["mean"]["estimate[mu]"]]
    assert np.array_equal(panel.collections[0].get_offsets(), expected)


def test_a_zip_figure_ranks_intervals_by_t_with_the_misses_on_top(scalar, fits, number):
    numbers = scalar.plot(kind="zip", metric="coverage[mu]", estimators="hasty", **AT).numbers
    own = fits["hasty"].set_index("replication").loc[numbers["replication"]]
    assert own["t[mu]"].abs().is_monotonic_increasing
    assert numbers["low"].to_numpy() == pytest.approx(own["low[mu]"].to_numpy() - 3)
    assert numbers["covered"].is_monotonic_decreasing
    assert numbers["covered"].mean() == number(scalar, "hasty", metric="coverage[mu]").loc[0]


@pytest.mark.parametrize(
    ("figure", "message"),
    [
        ({"metric": "coverge[mu]"}, r"Did you mean 'coverage\[mu\]'"),
        ({"kind": "qq", "metric": "t[nu]"}, r"Did you mean 't\[mu\]'"),
    ],
)
def test_a_wrong_metric_is_refused_before_a_users_method_is_called(here, figure, message):
    with pytest.raises(InputError, match=message):
        simstudy.run(**STUDY, figures={"mine": figure}, jobs=1)
    assert not (here / "results").exists()


def test_a_methods_own_number_can_be_declared(run):
    def counting(x):
        return {"mu": x.mean(), "size": len(x)}

    study = STUDY | {"estimator": {"counting": counting}, "replications": 5}
    results = run(**study, tables={"mine": {"metrics": "size"}})
    assert results.table("mine").frame["counting"].tolist() == [10, 20]
