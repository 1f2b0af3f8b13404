"""The measure that Hastie, Tibshirani and Tibshirani (2020) plot."""

import numpy as np


def relative_test_error(estimate, truth, rho, sigma):
    """Return the error in predicting a new y over σ², for regressors that are AR(1) with rho."""
    wrong = np.flatnonzero(estimate != truth)
    error = (estimate - truth)[wrong]
    return 1 + error @ float(rho) ** np.abs(wrong[:, None] - wrong) @ error / sigma**2
