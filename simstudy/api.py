"""What the commands do, from Python. A study is named and overridden as on the command line."""

import os
import sys
import threading
from pathlib import Path
from typing import Any

from simstudy.config import named_study
from simstudy.engine import replay as one_replication
from simstudy.engine.plan import make_plan
from simstudy.engine.runner import run_plan
from simstudy.engine.study import Study
from simstudy.report import page
from simstudy.report.results import Results
from simstudy.store.folder import warn_left_alone

StudyName = str | Path | None


# A run changes the warning filters, the global generators and the import path of the process.
ONE_AT_A_TIME = threading.RLock()


def run(
    study: StudyName = None,
    *overrides: str,
    out: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    fresh: bool = False,
    **values: Any,
) -> Results:
    """Run a study, computing only what its results folder lacks.

    Args:
        study: A shipped study's name, or the path of a study file. It may be left out.
        *overrides: Changes to the study, written as on the command line: `"dgp.p=20,500"`.
        out: The results folder. By default it is `results/` and the study's name.
        jobs: The number of workers. By default there is one for each core.
        fresh: Whether to compute everything again. The earlier results stay in the folder.
        **values: Keys of the study, which may hold Python objects, such as `dgp=Regression(n=50)`,
            `estimator={"mine": function}` or `grid={"dgp.p": [5, 10]}`.

    Returns:
        The `Results`, whose `summary` has a row for each scenario, estimator and metric.

    Example:
        >>> import simstudy
        >>> results = simstudy.run("dgp=normal_means", "estimator=james_stein", plot=False)
        >>> print(results.summary.query("metric == 'wmse'").exact.item())
        2.0
    """
    with ONE_AT_A_TIME:
        results = run_and_plot(named_study([study, *overrides], values), out, jobs, fresh)
    for note in results.notes:
        print(note, file=sys.stderr)
    return results


def draw(
    study: StudyName = None, *overrides: str, replication: int, scenario: int = 0, **values: Any
) -> one_replication.Replication:
    """Return the data of one replication of a study, and the truth behind them.

    Args:
        study: A shipped study's name, or the path of a study file. It may be left out.
        *overrides: Changes to the study, as for `run`.
        replication: The replication's number, counting from 0.
        scenario: The scenario's number, counting from 0.
        **values: Keys of the study, as for `run`.

    Returns:
        An object with the dicts `data` and `truth`, whose entries are also attributes: `X`, `y`
        and `beta` for a regression, and `estimate`, `V` and `theta` for normal means.

    Example:
        >>> import simstudy
        >>> simstudy.draw("dgp=sparse", "dgp.p=50", replication=17).X.shape
        (100, 50)
    """
    with ONE_AT_A_TIME:
        return one_replication.draw(named_study([study, *overrides], values), scenario, replication)


def replay(
    study: StudyName = None,
    *overrides: str,
    replication: int,
    scenario: int = 0,
    only: str | None = None,
    **values: Any,
) -> dict[str, one_replication.Replayed]:
    """Fit a study's estimators to one replication, in this process, and raise any failure.

    Args:
        study: A shipped study's name, or the path of a study file. It may be left out.
        *overrides: Changes to the study, as for `run`.
        replication: The replication's number, counting from 0.
        scenario: The scenario's number, counting from 0.
        only: The label of the one estimator to fit. By default, all that apply are fitted.
        **values: Keys of the study, as for `run`.

    Returns:
        For each label, an object with the estimated vector `coef`, the dict `scores`, and the
        message of any `warning`.

    Example:
        >>> import simstudy
        >>> simstudy.replay("dgp=sparse", replication=17, only="ols")["ols"].scores["model_size"]
        20.0
    """
    with ONE_AT_A_TIME:
        chosen = named_study([study, *overrides], values)
        return dict(one_replication.replay(chosen, scenario, replication, only))


def run_and_plot(
    study: Study, out: str | os.PathLike[str] | None, jobs: int | None, fresh: bool = False
) -> Results:
    folder = Path("results", study.name) if out is None else Path(out).expanduser()
    plan = make_plan(study)
    page.check(plan)
    results = Results.of(run_plan(plan, folder, jobs, progress=True, fresh=fresh))
    warn_left_alone(page.refresh(results, study.plot))
    return results
