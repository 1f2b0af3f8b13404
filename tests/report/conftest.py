import numpy as np
import pytest

import simstudy
from simstudy import (
    OLS,
    NormalMeans,
    Regression,
    Results,
    Ridge,
    Shrinkage,
    SteinRule,
    Unshrunk,
)
from simstudy.engine.runner import run_study
from simstudy.engine.study import Scenario, Study


def fragile(X, y):
    if y[0] > 1:
        raise ValueError("[red]too <i>large")
    return np.zeros(X.shape[1])


def hopeless(X, y):
    raise ValueError("never")


def largest_error(estimate, truth):
    return np.abs(estimate - truth).max()


@pytest.fixture(scope="session")
def run_study_of(tmp_path_factory):
    """`simstudy.run` in a new folder, without the plot."""

    def run(*words, **values):
        return simstudy.run(
            *words, out=tmp_path_factory.mktemp("results"), jobs=1, plot=False, **values
        )

    return run


@pytest.fixture(scope="session")
def run_means(tmp_path_factory):
    """A function from each scenario's settings to a normal-means study, which reads K and lam."""

    def run(settings, estimators=None, presentation=None, replications=50, **options):
        estimators = estimators or {"unshrunk": Unshrunk(), "james_stein": SteinRule()}
        scenarios = (
            Scenario(
                dgp=NormalMeans(K=one.get("K", 6), noncentrality=one.get("lam", 1)),
                estimators=estimators,
                settings=one,
                replications=replications,
                **options,
            )
            for one in settings
        )
        study = Study(
            name="study",
            scenarios=tuple(scenarios),
            axes=tuple((key,) for key in settings[0]),
            presentation=presentation or {},
        )
        return Results.of(run_study(study, tmp_path_factory.mktemp("results"), jobs=1))

    return run


@pytest.fixture(scope="session")
def means(run_means):
    """Two estimators on a grid whose values are not in order."""
    return run_means([{"lam": lam, "K": K} for lam in (9, 0, 4) for K in (8, 5)])


@pytest.fixture(scope="session")
def labels():
    return ["<b>50% & $x_1$", "=1+1", "[bold]λ₁ *a|b* \\"]


@pytest.fixture(scope="session")
def awkward(run_study_of, labels):
    """OLS has no mean at p = 19 and is skipped beyond; one method fails at times, one always."""
    methods = dict(zip(labels, [OLS(), Ridge(penalty=5), fragile], strict=True))
    return run_study_of(
        dgp=Regression(n=20),
        estimator={**methods, "hopeless": hopeless},
        grid={"dgp.p": [5, 19, 30, 40]},
        metrics={"Max <e>": largest_error},
        coefficients=[1],
        replications=30,
        baseline="=1+1",
        aim="Is <script> text?",
    )


@pytest.fixture(scope="session")
def crowded(run_means):
    """More estimators than fit across a page, and more scenarios than fit down one."""
    estimators = {f"shrinkage by a weight of {w / 8}": Shrinkage(w=w / 8) for w in range(8)}
    return run_means([{"K": K, "lam": lam} for K in (5, 8) for lam in range(21)], estimators)


@pytest.fixture(scope="session")
def number():
    """A function that looks up one column of the summary, by scenario."""

    def column(results, label, name="value", metric="wmse"):
        summary = results.summary
        return summary[(summary["estimator"] == label) & (summary["metric"] == metric)][name]

    return column
