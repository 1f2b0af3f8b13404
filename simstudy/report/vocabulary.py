"""The names that a study's declarations may use, before it has run or afterwards."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from simstudy.core.errors import OptionError, suggest
from simstudy.report.declarations import (
    OF_REPLICATIONS,
    Declaration,
    FigureSpec,
    declared_figures,
    declared_tables,
)
from simstudy.report.grid import StudyGrid

# What a declaration can lay out besides the swept keys. A metric is a measure of an estimand.
DIMENSIONS = ("estimator", "metric", "measure", "estimand")


@dataclass(frozen=True, eq=False)
class Vocabulary:
    grid: StudyGrid
    estimators: Sequence[str]
    metrics: Sequence[str] | None  # None while they cannot be known
    columns: Sequence[str] | None = None  # of the replications, likewise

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
        known = self.columns if of_replications else self.metrics
        if known is not None:
            refuse_unknown(spec.METRICS, spec.chosen_metrics, known)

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
