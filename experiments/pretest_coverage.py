"""The design of Figure 28.2 in Hansen's Econometrics: an interval for β₁ after a test of β₂."""

import numpy as np

from simstudy import Draw, Estimate


def two_regressors(rng, n=30, rho=0.5, beta2=0.0):
    """Draw y = β₂x₂ + e. The error variance of the regression on x₁ alone is known."""
    x1, other, e = rng.normal(size=(3, n))
    x2 = rho * x1 + np.sqrt(1 - rho**2) * other
    data = {"x1": x1, "x2": x2, "y": beta2 * x2 + e, "short_variance": 1 + beta2**2 * (1 - rho**2)}
    return Draw(data, truth={"beta1": 0.0})


def pretest(x1, x2, y, short_variance, critical_value=3.84):
    """Estimate β₁ by the long regression if x₂ is significant there, and else by the short one."""
    X = np.array([x1 - x1.mean(), x2 - x2.mean()]).T  # centred, in place of an intercept
    gram, moments = X.T @ X, X.T @ y
    V = np.linalg.inv(gram)
    long = V @ moments
    if long[1] ** 2 / V[1, 1] > critical_value:
        return Estimate(long[0], se=np.sqrt(V[0, 0]))
    return Estimate(moments[0] / gram[0, 0], se=np.sqrt(short_variance / gram[0, 0]))
