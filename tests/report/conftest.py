import numpy as np
import pytest

from simstudy import OLS, NormalMeans, Regression, Ridge, Shrinkage, SteinRule, Unshrunk
from simstudy.engine.runner import run_study
from simstudy.engine.study import Scenario, Study
from simstudy.estimators.custom import Custom
from simstudy.measures.measures import CustomMetric, Measures


def fragile(X, y):
    if y[0] > 1:
        raise ValueError("[red]too <i>large")
    return np.zeros(X.shape[1])


def hopeless(X, y):
    raise ValueError("never")


def largest_error(estimate, truth):
    return np.abs(estimate - truth).max()


@pytest.fixture(scope="session")
def run_scenarios(tmp_path_factory):
    def run(scenarios, **options):
        study = Study(name="study", scenarios=tuple(scenarios), **options)
        return run_study(study, tmp_path_factory.mktemp("results"), jobs=1)

    return run


@pytest.fixture(scope="session")
def run_means(run_scenarios):
    """A function from each scenario's settings to a normal-means study, which reads K and lam."""

    def run(settings, estimators=None, replications=50, **options):
        estimators = estimators or {"unshrunk": Unshrunk(), "james_stein": SteinRule()}
        return run_scenarios(
            Scenario(
                dgp=NormalMeans(K=one.get("K", 6), noncentrality=one.get("lam", 1)),
                estimators=estimators,
                settings=one,
                replications=replications,
                **options,
            )
            for one in settings
        )

    return run


@pytest.fixture(scope="session")
def labels():
    return ["<b>50% & $x_1$", "=1+1", "[bold]λ₁ *a|b* \\"]


@pytest.fixture(scope="session")
def awkward(run_scenarios, labels):
    """OLS has no mean at p = 19 and is skipped beyond; one method fails at times, one always."""
    methods = [OLS(), Ridge(penalty=5), Custom(fragile)]
    measures = Measures(coefficients=(1,), metrics=(("../Max <e>", CustomMetric(largest_error)),))
    scenarios = (
        Scenario(
            dgp=Regression(n=20, p=p),
            estimators={**dict(zip(labels, methods, strict=True)), "hopeless": Custom(hopeless)},
            settings={"dgp.p": p},
            measures=measures,
            replications=30,
            baseline="=1+1",
        )
        for p in (5, 19, 30, 40)
    )
    return run_scenarios(scenarios, aim="Is <script> text?", arguments=("a b.yaml",))


@pytest.fixture(scope="session")
def crowded(run_means):
    """More estimators than fit across a page, and more scenarios than fit down one."""
    estimators = {f"shrinkage by a weight of {w / 8}": Shrinkage(w=w / 8) for w in range(8)}
    return run_means([{"lam": lam, "K": K} for K in (5, 8) for lam in range(21)], estimators)
