"""The names that a study's declarations may use, before it has run or afterwards."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from simstudy.core.errors import OptionError, suggest
from simstudy.engine.plan import Plan
from simstudy.measures.base import all_measures
from simstudy.measures.columns import column
from simstudy.report.declarations import (
    OF_REPLICATIONS,
    Declaration,
    FigureSpec,
    declared_figures,
    declared_tables,
)
from simstudy.report.default_labels import per_replication
from simstudy.report.grid import StudyGrid

# What a declaration can lay out besides the swept keys. A metric is a measure of an estimand.
DIMENSIONS = ("estimator", "metric", "measure", "estimand")


@dataclass(frozen=True, eq=False)
class Vocabulary:
    grid: StudyGrid
    estimators: Sequence[str]
    metrics: Sequence[str]
    estimands: Sequence[str]
    columns: Sequence[str] | None = None  # of the replications; None leaves them to be looked up
    open_ended: bool = False  # whether users' methods may yet add numbers of their own

    @classmethod
    def of_plan(cls, plan: Plan) -> Self:
        """Return what can be known before any fit."""
        study = plan.study
        settings = [scenario.settings for scenario in study.scenarios]
        estimands = dict.fromkeys(name for one in plan.scenarios for name in one.estimands)
        scores = [name for one in plan.measures if not one.estimand for name in one.scores]
        scores += [name for one in plan.scenarios for name in one.possible_scores]
        return cls(
            StudyGrid(settings, study.axes, study.config, study.arguments),
            list(dict.fromkeys(label for one in study.scenarios for label in one.estimators)),
            plan.metrics,
            list(estimands),
            [*dict.fromkeys(scores), *per_replication(list(estimands))],
            plan.has_user_methods,
        )

    def check(self, spec: Declaration) -> None:
        """Refuse a name that the study lacks, with the choices."""
        self.grid.scenarios(spec.where)
        for role, names in spec.roles.items():
            for name in names:
                if name not in (*DIMENSIONS, *self.grid.values):
                    hint = self.grid.hint(name, DIMENSIONS)
                    raise OptionError(role, f"names {name}, which is not swept. {hint}")
        refuse_unknown("estimators", spec.estimators, self.estimators)
        of_replications = isinstance(spec, FigureSpec) and spec.kind in OF_REPLICATIONS
        is_zip = isinstance(spec, FigureSpec) and spec.kind == "zip"  # any metric of its estimand
        known = self.columns if of_replications else self.metrics
        known = [*self.metrics, *known] if is_zip and known else known
        if known is not None:
            self.check_metrics(spec.METRICS, spec.chosen_metrics, known)

    def check_metrics(self, option: str, names: Iterable[str], known: Sequence[str]) -> None:
        """Refuse a name that is not known, unless a user's method may yet give it."""
        # The name of a user's own number has no brackets.
        for name in (n for n in names if "[" in n or not self.open_ended):
            if name not in known and (measure := self._on_request().get(name)):
                fix = f"Add {measure} to the study's `measures`, as in `measures: [{measure}]`."
                raise OptionError(option, f"names {name}, which is computed on request. {fix}")
            refuse_unknown(option, [name], known)

    def _on_request(self) -> dict[str, str]:
        """Return the metrics that the study could add, each with its name under `measures`."""
        medians = {f"median_{score}": f"median_{score}" for score in self.columns or ()}
        offered = medians | {
            column(kind.name, estimand): kind.name
            for kind in all_measures()
            if kind.on_request
            for estimand in (self.estimands if kind.of_estimand else [None])
        }
        return {name: measure for name, measure in offered.items() if name not in self.metrics}

    def check_declared(self, presentation: Mapping[str, Any]) -> None:
        sections: dict[str, Mapping[str, Declaration]] = {
            "figures": declared_figures(presentation),
            "tables": declared_tables(presentation),
        }
        for section, specs in sections.items():
            for name, spec in specs.items():
                try:
                    self.check(spec)
                except OptionError as error:
                    way_out = f"To do without this one, add the override '~{section}.{name}'."
                    key = f"{section}.{name}.{error.key}"
                    raise OptionError(key, f"{error.problem} {way_out}") from None


def refuse_unknown(option: str, names: Iterable[str], known: Sequence[str]) -> None:
    for name in names:
        if name not in known:
            raise OptionError(
                option, f"names {name}, which the study lacks. {suggest(name, known)}"
            )
