"""The studies that are timed, as arguments of `simstudy run`."""

from collections.abc import Iterable, Sequence
from functools import cache, partial

from benchmarks import commands
from benchmarks.settings import PEERS, Settings, Shape

SHAPES = [Shape(n, p) for n in (100, 200) for p in (20, 100, 500)]
DIMENSIONS, NONCENTRALITIES = "4,6,12,48", "0,5,20"
MEANS = [
    "dgp=normal_means",
    f"dgp.K={DIMENSIONS}",
    f"dgp.noncentrality={NONCENTRALITIES}",
    "estimator=[unshrunk,james_stein,james_stein_plus]",
]
MEANS_IN_WORDS = "Normal means, K in (4, 6, 12, 48) × noncentrality in (0, 5, 20), three estimators"
TUNED = "estimator=[lasso_cv,post_lasso_cv,ridge_loo]"
RIDGE_PENALTY = 10
THOUSAND_SCENARIOS = [
    "dgp=sparse",
    "dgp.n=range(20,30)",
    "dgp.p=range(5,15)",
    "dgp.snr=range(1,11)",
    "estimator=[ols,ridge_loo,lasso_cv]",
]


def axes(shapes: Sequence[Shape]) -> tuple[str, str]:
    """The values of n and of p, which a sweep crosses."""
    return listed(shape.n for shape in shapes), listed(shape.p for shape in shapes)


def listed(values: Iterable[object]) -> str:
    return ",".join(map(str, dict.fromkeys(values)))


def regression(shapes: Sequence[Shape]) -> list[str]:
    n, p = axes(shapes)
    return ["dgp=sparse", f"dgp.n={n}", f"dgp.p={p}", "dgp.snr=2", TUNED]


def regression_in_words(shapes: Sequence[Shape]) -> str:
    n, p = (axis.replace(",", ", ") for axis in axes(shapes))
    return f"Cross-validated Lasso, post-Lasso and leave-one-out ridge, n in ({n}) × p in ({p})"


def fixed_x(shape: Shape) -> list[str]:
    design = "dgp=sparse", f"dgp.n={shape.n}", f"dgp.p={shape.p}", "dgp.fixed_x=true"
    return [*design, "estimator=[ols,ridge]", f"estimator.ridge.penalty={RIDGE_PENALTY}"]


def simdesign(script: str, axes: tuple[str, str], settings: Settings) -> commands.Simulate:
    command = [settings.rscript, PEERS / "simdesign.R", PEERS / script, *axes]
    return partial(commands.peer_study, command)


@cache
def warm_up() -> None:
    """Fill the caches of compiled kernels and of bytecode, as any user's first run does."""
    commands.our_study(regression([Shape(100, 20), Shape(100, 500)]), replications=2, jobs=1)
