"""Estimators of a treatment effect that begin by fitting the controls with another estimator."""

from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

from simstudy.core.draws import Sample
from simstudy.core.options import NonNegative
from simstudy.core.outputs import Outputs
from simstudy.core.treatment_truth import TreatmentTruth
from simstudy.core.truth import Truth
from simstudy.estimators.base import Estimator, Method
from simstudy.estimators.effect import EffectEstimator
from simstudy.estimators.equations import Equation
from simstudy.estimators.lasso import Lasso
from simstudy.estimators.tuning import Tunable

NO_COEFFICIENTS = "it needs the true coefficients of the controls, which only dgp=treatment gives"


@dataclass(frozen=True)
class TwoStage(EffectEstimator):
    """An estimator whose first stage fits each of its `equations`, by default with a Lasso."""

    penalty: NonNegative | str | Lasso = "plugin"

    equations: ClassVar[tuple[Equation, ...]] = (Equation.OUTCOME, Equation.TREATMENT)

    def check(self) -> None:
        _ = self.lasso

    @cached_property
    def lasso(self) -> Lasso:
        """The Lasso that `penalty` stands for."""
        if isinstance(self.penalty, Lasso):
            return self.penalty
        return Lasso(self.penalty)

    @property
    def predictor(self) -> Method:
        """The method that the user chose for the first stage."""
        return self.lasso

    def first_stage(self, p: int) -> Method:
        """Return that method as it fits the equations, when there are p controls."""
        return self.predictor

    def training_rows(self, n: int) -> int:
        """Return how many of n rows the first stage sees."""
        return n

    def fit_equation(self, equation: Equation, sample: Sample) -> Outputs:
        """Return the first stage's fit of one equation to the sample."""
        method = self._oracle_stages.get(equation) or self.first_stage(sample.X.shape[1])
        return method.fit_block(equation.sample(sample))

    def obstacle(self, n: int, p: int) -> str | None:
        if reason := super().obstacle(n, p):
            return reason
        method, columns = self.first_stage(p), self.equations[0].columns(p)
        if not isinstance(method, Estimator | Tunable):
            return None
        return method.obstacle(self.training_rows(n), columns)

    def skip_reason(self, truth: Truth) -> str | None:
        if reason := super().skip_reason(truth):
            return reason
        if self.is_oracle and not isinstance(truth, TreatmentTruth):
            return NO_COEFFICIENTS
        assert truth.treatment_shape
        method = self.first_stage(truth.treatment_shape[1])
        reasons = (method.skip_reason(equation.truth(truth)) for equation in self.equations)
        return next(filter(None, reasons), None)

    @property
    def is_oracle(self) -> bool:
        return self.predictor.is_oracle

    @property
    def uses_validation(self) -> bool:
        return getattr(self.predictor, "uses_validation", False)

    def with_truth(self, truth: Truth) -> Self:
        if not self.is_oracle:
            return self
        assert truth.treatment_shape
        method, informed = self.first_stage(truth.treatment_shape[1]), copy(self)
        stages = {equation: method.with_truth(equation.truth(truth)) for equation in self.equations}
        object.__setattr__(informed, "_oracle_stages", stages)
        return informed

    @cached_property
    def _oracle_stages(self) -> dict[Equation, Method]:
        """An oracle's first stages, each with the truth of its own equation."""
        return {}
