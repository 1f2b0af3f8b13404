from pathlib import Path

import pytest

from simstudy.config import load_study
from simstudy.engine.plan import make_plan
from simstudy.report.page import check

EXPERIMENTS = sorted((Path(__file__).resolve().parents[2] / "experiments").glob("*.yaml"))


@pytest.mark.parametrize("file", EXPERIMENTS, ids=lambda file: file.stem)
def test_an_experiments_declarations_name_what_it_has(file):
    check(make_plan(load_study(file)))


def test_post_lasso_coverage_is_plotted_against_the_second_coefficient(run):
    results = run("post_lasso_coverage", "estimator=ols", replications=5)
    figure = results.plot("coverage")
    assert figure.get_supxlabel() == "β₂"
    assert figure.axes[1].lines[1].get_xdata()[:3].tolist() == [-1.2, -0.9, -0.6]


@pytest.mark.parametrize(
    ("name", "overrides"),
    [
        ("sparse_vs_dense", ["dgp.snr=2", "dgp.beta.s=5", "estimator=ridge_loo"]),
        ("post_lasso_coverage", ["dgp.beta.values=[2,1]", "estimator=ols"]),
        ("james_stein_dominance", ["dgp.K=7", "seed=1,2"]),
    ],
)
def test_the_figure_is_drawn_for_part_of_the_grid_too(run, name, overrides):
    results = run(name, *overrides, replications=5)
    [figure] = results.presentation["figures"]
    assert len(results.plot(figure).numbers) >= len(results.scenarios)
