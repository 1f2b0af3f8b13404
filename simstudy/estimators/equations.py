"""The regressions within a treatment model, each as data that an ordinary estimator can fit."""

from enum import Enum, auto
from weakref import proxy

import numpy as np

from simstudy.core.arrays import read_only
from simstudy.core.draws import Regressors, Sample
from simstudy.core.treatment_truth import TreatmentTruth
from simstudy.core.truth import RegressionTruth, Truth
from simstudy.core.weights import Identity


class Equation(Enum):
    """One regression. All estimators on a replication share its sample, and so its fits."""

    OUTCOME = auto()  # y on X
    TREATMENT = auto()  # d on X
    STRUCTURAL = auto()  # y on d and X

    def columns(self, p: int) -> int:
        """Return its number of regressors, when there are p controls."""
        return p + (self is Equation.STRUCTURAL)

    def sample(self, data: Sample) -> Sample:
        """Return its data. Equations on X alone share the scaled columns and their products."""
        return data.shared(self, lambda: self._sample(data))

    def truth(self, truth: Truth) -> RegressionTruth:
        """Return its truth. A user's DGP gives only its shape, which will not do for an oracle."""
        if not isinstance(truth, TreatmentTruth):
            assert truth.treatment_shape
            n, p = truth.treatment_shape[0], self.columns(truth.treatment_shape[1])
            return RegressionTruth(
                coef=np.zeros(p), weight=Identity(p), n=n, no_validation=truth.no_validation
            )
        if self is Equation.STRUCTURAL:
            return truth.structural
        return truth.outcome if self is Equation.OUTCOME else truth.treatment

    def _sample(self, data: Sample) -> Sample:
        assert data.d is not None
        regressors, given = data.regressors, None
        Y = data.d[None] if self is Equation.TREATMENT else data.Y
        if self is Equation.STRUCTURAL:
            X = read_only(np.column_stack([data.d, data.X]))
            regressors = Regressors(X, regressors.clusters)
        elif data.given:  # a user's learner gets a DataFrame as a DataFrame
            given = {"X": data.given["X"], "y": Y[0]}
        whole = proxy(data)  # it keeps this sample, and a cycle would delay freeing both
        return Sample(
            regressors,
            Y,
            given=given,
            seed=data.seed,
            first=data.first,
            draw_validation=lambda _: self.sample(whole.validation),
        )
