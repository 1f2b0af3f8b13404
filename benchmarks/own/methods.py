"""Small functions of the kind that a user writes."""

from typing import Any

import numpy as np

BETA = np.array([1.0, -1.0])


def small_design(rng: np.random.Generator, sigma: float = 1.0) -> tuple[Any, Any, Any]:
    X = rng.standard_normal((30, 2))
    return X, X @ BETA + rng.normal(0, sigma, 30), BETA


def least_squares(X: Any, y: Any) -> Any:
    return np.linalg.lstsq(X, y)[0]


def thresholded(X: Any, y: Any, cut: float = 0.0) -> Any:
    slopes = least_squares(X - X.mean(axis=0), y)
    return slopes * (abs(slopes) > cut)
