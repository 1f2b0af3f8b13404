from pathlib import Path

import numpy as np
import pytest

from simstudy.config import load_study
from simstudy.config.locations import shipped_with
from simstudy.engine.runner import run_study
from simstudy.gallery import FIGURES

ROOT = Path(__file__).resolve().parents[1]
EXPERIMENTS = sorted(path.stem for path in (ROOT / "experiments").glob("*.yaml"))


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_every_estimator_has_a_risk_or_a_reason_in_every_scenario(name, tmp_path):
    study = load_study(name, ["replications=2"])
    assert study.aim.endswith("?")
    results = run_study(study, tmp_path, jobs=1)
    risks = results.summary.query("metric == @results.main_metric")
    assert np.isfinite(risks.value).all() and (risks.replications == 2).all()
    assert len(risks) + len(results.skips) == sum(len(s.estimators) for s in study.scenarios)
    assert set(results.skips.estimator) <= {"ols", "best_subset"}  # they stop at a large p
    assert results.failures.empty


def test_the_gallery_shows_every_experiment_and_figure():
    gallery = (ROOT / "docs" / "gallery.md").read_text(encoding="utf-8")
    papers = (ROOT / "docs" / "papers.md").read_text(encoding="utf-8")
    for name in EXPERIMENTS:
        if name in shipped_with("published"):
            assert f"simstudy reproduce {name}" in papers and f"(images/{name}.png)" in papers
            assert (ROOT / "docs" / "images" / f"{name}.png").stat().st_size < 60_000
        else:
            assert f"simstudy run {name}" in gallery
    for name in FIGURES:
        assert f"simstudy figures {name}" in gallery
        assert f"(images/{name}.png)" in gallery
        assert (ROOT / "docs" / "images" / f"{name}.png").stat().st_size < 60_000
