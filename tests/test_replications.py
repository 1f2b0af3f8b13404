"""The shipped replications, held to their papers."""

import pandas as pd
import pytest

from simstudy.cli.main import main
from simstudy.config.locations import shipped_with

PAPERS = ["double_selection", "hansen_pretest", "hastie_tibshirani_tibshirani", "zou_hastie"]
PLAIN = "plot=false", "~figures", "--jobs", "1"


def assert_all_agree(compared, count):
    differing = compared[compared.verdict != "agrees"]
    assert differing.empty, differing.to_string()
    assert len(compared) == count


def test_each_paper_is_reproduced_by_default(here):
    assert shipped_with("published") == PAPERS
    assert main(["reproduce", "replications=100", *PLAIN, "--out", "out"]) == 0
    tables = {name: pd.read_csv(here / "out" / name / "published.csv") for name in PAPERS}
    assert list(map(len, tables.values())) == [8, 24, 12, 24]
    assert set(pd.read_csv(here / "out/hastie_tibshirani_tibshirani/summary.csv")["dgp.p"]) == {10}
    assert (here / "out/zou_hastie/tables/table_2.tex").exists()


def test_a_wrong_design_differs(here):
    assert main(["reproduce", "zou_hastie", "dgp.sigma=1", "replications=20", *PLAIN]) == 1
    risks = pd.read_csv("results/zou_hastie/published.csv").query("metric.str.contains('risk')")
    assert (risks.z < 0).all() and (risks.verdict == "differs").all()


def test_every_point_of_hansens_figure(run, reference):
    points = pd.read_csv(reference("hansen_fig28_2.csv"))
    results = run(
        "hansen_pretest",
        replications=500,
        grid={"dgp.beta2": points.beta2.unique().tolist()},
        published={"figure_28_2": {"rows": points.values.tolist()}},
    )
    assert_all_agree(results.published, 204)


BETA = {
    1: {"dgp.beta.support": "even"},
    2: {},
    3: {"dgp.beta": "given_beta", "dgp.beta.values": [10, 7.625, 5.25, 2.875, 0.5]},
    5: {"dgp.beta": "geometric_decay"},
}


@pytest.mark.parametrize("pattern", BETA)
def test_the_first_setting_of_hastie_tibshirani_and_tibshirani(run, reference, pattern):
    cells = pd.read_csv(reference("htt2020_rerun.csv"))
    cells = cells[(cells.setting == "low") & (cells.beta_type == pattern)]
    cells = cells.replace({"method": {"forward_stepwise": "stepwise"}})
    table = {
        "source": "A rerun of the authors' code",
        "metric": "relative_test_error",
        "replications": 10,
        "columns": ["dgp.x.rho", "dgp.snr", "estimator", "value"],
        "rows": cells[["rho", "snr", "method", "rel_test_error"]].values.tolist(),
    }
    results = run(
        "hastie_tibshirani_tibshirani",
        "~dgp.beta.s",
        **{"dgp.n": 100, "dgp.p": 10, **BETA[pattern]},
        replications=40,
        grid={"dgp.snr": cells.snr.unique().tolist()},
        published={"rerun": None, "whole": table},
    )
    assert_all_agree(results.published, 120)
    fits = results.replications()  # σ is 1
    assert fits.relative_test_error.to_numpy() == pytest.approx(1 + fits.wmse.to_numpy())
