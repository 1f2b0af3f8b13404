"""What a user's DGP returns."""

from dataclasses import KW_ONLY, dataclass
from typing import Any


@dataclass(eq=False, slots=True)
class Draw:
    """One simulated data set, with the true values of what is to be estimated.

    Data named `X` and `y` with a truth named `beta` are a regression, on which the built-in
    estimators run. With `d` and a truth named `effect`, the treatment estimators run too.

    Args:
        data: A dict from names to anything, or a DataFrame, which counts as its columns.
            A method takes these by name.
        truth: A dict from each estimand's name to a number or a vector. The values may change
            from draw to draw, but the names and lengths may not.
        weight: The matrix W of `wmse`, or its diagonal. It is the identity by default.
        sigma: The standard deviation of a regression's noise, which `oracle_ols` can need.

    Example:
        >>> def two_samples(rng, shift=0.5):
        ...     data = {"a": rng.normal(size=20), "b": shift + rng.normal(size=20)}
        ...     return Draw(data, truth={"shift": shift})
    """

    data: Any
    truth: Any
    _: KW_ONLY
    weight: Any = None
    sigma: float | None = None
