"""The truth of the model y = θd + X'β + e with d = X'γ + v, and of the regressions within it."""

from dataclasses import dataclass, replace

import numpy as np

from simstudy.core.arrays import Matrix, Vector
from simstudy.core.truth import RegressionTruth, Truth
from simstudy.core.weights import Weight

EFFECT = "effect"  # the name of the estimand θ


@dataclass(frozen=True, eq=False, kw_only=True)
class TreatmentTruth(Truth):
    """A truth whose one estimand is the effect θ. The errors e and v have variance one."""

    outcome: RegressionTruth  # the reduced form: y on X, with coefficients β + θγ
    treatment: RegressionTruth  # d on X

    @property
    def structural(self) -> RegressionTruth:
        """The regression of y on d and X, in that order."""
        effect, d = self.others[EFFECT], self.treatment
        assert d.mean_x is not None
        return replace(
            d,
            coef=np.concatenate([[effect], self.outcome.coef - effect * d.coef]),
            weight=JointCovariance(d.p + 1, d.weight, d.coef),
            mean_x=np.concatenate([[d.mean_x @ d.coef], d.mean_x]),
            fixed=None,
            fixed_noise=None,
            gaussian_x=False,
            orthonormal_x=False,
            spherical_noise=False,
        )


@dataclass(frozen=True, eq=False)
class JointCovariance(Weight):
    """The covariance of (d, X), where d = X'γ + v."""

    controls: Weight
    gamma: Vector

    def root(self, rows: Matrix) -> Matrix:
        on_d = rows[:, :1]
        return np.hstack([on_d, self.controls.root(rows[:, 1:] + on_d * self.gamma)])

    def colour(self, rows: Matrix) -> Matrix:
        X = self.controls.colour(rows[:, 1:])
        return np.column_stack([X @ self.gamma + rows[:, 0], X])
