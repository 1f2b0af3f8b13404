"""p-norms of every order."""

from typing import Any

import numpy as np

from simstudy.core.arrays import as_vector
from simstudy.core.errors import OptionError


def norm(vector: Any, order: float = 2) -> float:
    """Compute the norm (Σ|aⱼ|^order)^(1/order) of a vector a.

    Args:
        vector: The entries aⱼ.
        order: Any number from 0, which counts the nonzero entries, to inf, which gives the largest.

    Returns:
        The norm.

    Example:
        >>> import simstudy
        >>> [simstudy.norm([3, 0, -4], order) for order in (0, 1, 2, float("inf"))]
        [2.0, 7.0, 5.0, 4.0]
    """
    if not order >= 0:
        raise OptionError("order", f"is {order}, but it should be 0 or more.")
    sizes = np.abs(as_vector(vector, "vector", limit=np.inf))
    largest = sizes.max()
    if order == 0:
        return float(np.count_nonzero(sizes))
    if order == np.inf or largest == 0:
        return float(largest)
    # Scaled by the largest entry, no power can overflow; logarithms serve the orders below one.
    if order >= 1:
        return float(largest * ((sizes / largest) ** order).sum() ** (1 / order))
    total = np.exp(order * (np.log(sizes[sizes > 0]) - np.log(largest))).sum()
    with np.errstate(over="ignore"):
        return float(np.exp(np.log(largest) + np.log(total) / order))
