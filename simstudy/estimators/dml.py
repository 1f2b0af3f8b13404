"""Double machine learning: partialling out with out-of-fold residuals (Hansen, 29.22)."""

import inspect
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from simstudy.core.arrays import Indices
from simstudy.core.draws import Sample
from simstudy.core.errors import FitError, OptionError
from simstudy.core.outputs import Outputs
from simstudy.estimators.base import Method
from simstudy.estimators.custom import Custom
from simstudy.estimators.effect import EffectEstimator, check_variation, treatment_of
from simstudy.estimators.first_stage import TwoStage
from simstudy.estimators.folds import Folds, check_folds, fewest_training_rows, held_out_rows
from simstudy.estimators.held_out import predictions, training_set
from simstudy.estimators.lasso import PostLasso


@dataclass(frozen=True)
class DML(TwoStage):
    """Double machine learning, which regresses the out-of-fold residual of y on that of d.

    For each fold, a learner is fitted to y and to d on the other folds' rows, and predicts this
    fold's. With u and v the residuals of all n rows, the estimate is Σvᵢuᵢ/Σvᵢ².

    Args:
        penalty: The penalty or rule of post-Lasso, which is the default learner, or a `Lasso`.
        learner: Another learner: an estimator of this package, a scikit-learn regressor, or a
            function of (X, y) that returns slopes.
        folds: The number of folds, or each row's fold. Clusters are held out whole.
        errors: The standard error: "robust" (the same as "hc3"), "hc0", "hc1", "hc2" or
            "homoskedastic". All but the last allow for clusters, if the data have them.

    Example:
        >>> import simstudy
        >>> dgp = simstudy.Treatment(n=400, effect=0.5, r2_d=0.8, r2_y=0.8)
        >>> data = dgp.draw(dgp.truth(seed=1), seed=1, block=0).data
        >>> effect = simstudy.DML(learner=simstudy.Lasso("cv"), folds=5).fit(data.X, data.y, data.d)
        >>> print(f"{effect.value:.2f} ({effect.se:.2f})")
        0.49 (0.05)
    """

    _: KW_ONLY
    learner: Any = None
    folds: Folds = 10

    def check(self) -> None:
        super().check()
        if (learner := self.learner) is None:
            return
        self.refuse_unused("when a learner is given", "penalty")
        if inspect.isclass(learner):
            raise OptionError("learner", f"is a class: make one, as in {learner.__name__}().")
        usable = isinstance(learner, Method) or hasattr(learner, "fit") or callable(learner)
        if not usable or isinstance(learner, EffectEstimator):
            raise OptionError(
                "learner",
                f"is {learner!r}, but should be an estimator of a regression, a scikit-learn model"
                " or a function of (X, y). In a study, write {_target_: simstudy.Ridge}.",
            )

    @cached_property
    def predictor(self) -> Method:
        """The learner, or post-Lasso if none is given."""
        if self.learner is None:
            return PostLasso(self.lasso)
        return self.learner if isinstance(self.learner, Method) else Custom(self.learner)

    @property
    def further_numbers(self) -> tuple[str, ...]:
        return ()  # each fold has controls of its own

    def training_rows(self, n: int) -> int:
        check_folds(self.folds, n)
        return fewest_training_rows(self.folds, n)

    def estimate(self, sample: Sample) -> Outputs:
        residuals = np.vstack([sample.y, treatment_of(sample)])  # in the order of `equations`
        for rows in held_out_rows(sample, self.folds):
            training, X = _without(sample, rows), sample.X[rows]
            for residual, equation in zip(residuals, self.equations, strict=True):
                fitted = self.fit_equation(equation, training)
                residual[rows] -= predictions(fitted, equation.sample(training), X)
        if not np.isfinite(residuals).all():
            raise FitError("The learner's predictions hold NaN or infinity.")
        u, v = residuals
        check_variation(sample, v)
        return self.first_slope(v[:, None], u, sample, intercept=False)


def _without(sample: Sample, rows: Indices) -> Sample:
    """Return the training set, whose one X serves both equations."""
    training = training_set(sample, rows)
    clusters = training.regressors.clusters
    if len(training.X) < 2 or (clusters is not None and not clusters.any()):
        raise FitError(
            "A fold leaves a single row or cluster for the learner to fit: use more folds, and"
            " have three clusters or more."
        )
    return replace(training, draw_validation=lambda _: sample.validation)  # drawn once for all
