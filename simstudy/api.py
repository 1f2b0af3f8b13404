"""What the commands do, from Python. A study is named and overridden as on the command line."""

import os
import sys
from pathlib import Path
from typing import Any

from simstudy.config.naming import named_study
from simstudy.engine import replay as one_replication
from simstudy.engine.plan import make_plan
from simstudy.engine.runner import run_plan
from simstudy.engine.study import Study
from simstudy.report import page
from simstudy.report.results import Results
from simstudy.store.folder import left_alone

StudyName = str | Path | None


def run(
    study: StudyName = None,
    *overrides: str,
    out: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    **values: Any,
) -> Results:
    """Run a study, computing only what `out` (results/<study> by default) lacks.

    Overrides are text, as in "dgp.p=20,500", or keywords. Keywords may hold objects:
    `run(dgp=Regression(n=50), estimator={"mine": function}, grid={"dgp.p": [5, 10]})`.
    """
    return run_and_plot(named_study([study, *overrides], values), out, jobs)


def draw(
    study: StudyName = None, *overrides: str, replication: int, scenario: int = 0, **values: Any
) -> one_replication.RegressionDraw | one_replication.MeansDraw:
    """The data of one replication, and the truth behind them."""
    return one_replication.draw(named_study([study, *overrides], values), scenario, replication)


def replay(
    study: StudyName = None,
    *overrides: str,
    replication: int,
    scenario: int = 0,
    only: str | None = None,
    **values: Any,
) -> dict[str, one_replication.Replayed]:
    """Fit the estimators, or `only` one, to one replication. A failure is raised."""
    chosen = named_study([study, *overrides], values)
    return dict(one_replication.replay(chosen, scenario, replication, only))


def run_and_plot(study: Study, out: str | os.PathLike[str] | None, jobs: int | None) -> Results:
    folder = Path("results", study.name) if out is None else Path(out).expanduser()
    plan = make_plan(study)
    page.check(plan)
    results = Results.of(run_plan(plan, folder, jobs, progress=True))
    for path in page.refresh(results, study.plot):
        print(left_alone(path), file=sys.stderr)
    return results
