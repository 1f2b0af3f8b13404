"""The cost of every tuning rule, for each estimator that takes it."""

from collections.abc import Callable, Iterator
from functools import partial

import simstudy
from benchmarks.settings import Settings, Shape
from benchmarks.tables import Row, Table, duration
from benchmarks.timing import best_of, clocked
from simstudy.estimators.base import Method
from simstudy.estimators.rules import RULES

SHAPES = Shape(100, 20), Shape(1000, 200)
ESTIMATORS: dict[str, Callable[[str], Method]] = {
    "Ridge": simstudy.Ridge,
    "Lasso": simstudy.Lasso,
    "Post-Lasso": simstudy.PostLasso,
    "Relaxed": simstudy.RelaxedLasso,
    "Adaptive": simstudy.AdaptiveLasso,
    "Elastic net, 0.5": partial(simstudy.ElasticNet, ridge_weight=0.5),
    "Stepwise": simstudy.Stepwise,
    "Best subset": simstudy.BestSubset,
}


def table(settings: Settings) -> Table:
    def rows() -> Iterator[Row]:
        for shape in settings.shapes_or(SHAPES):
            for rule in dict.fromkeys([*RULES, "plugin"]):
                cells = {
                    name: _time(make, rule, shape, settings) for name, make in ESTIMATORS.items()
                }
                yield {"n × p": str(shape), "Rule": f"`{rule}`", **cells}

    for make in ESTIMATORS.values():  # compiles
        for rule in RULES:
            _time(make, rule, Shape(60, 8), settings)
    caption = "One fit as a study makes it, on one core. A dash marks a rule that does not apply."
    return Table("Every rule", caption, rows())


def _time(make: Callable[[str], Method], rule: str, shape: Shape, settings: Settings) -> str:
    dgp = simstudy.Regression(*shape, x=simstudy.AR1(0.5))
    truth = dgp.truth(1)
    try:
        method = make(rule)
    except simstudy.InputError:
        return "–"
    if method.skip_reason(truth):
        return "–"
    fit = method.with_truth(truth).fit_block

    def timed() -> tuple[float, object]:
        # A sample remembers what was computed from it, so each call gets a new one.
        return clocked(partial(fit, dgp.draw(truth, 1, 0).data))

    return duration(best_of(timed, settings.patience / 100)[0])
