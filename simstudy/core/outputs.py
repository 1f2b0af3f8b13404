"""What any method returns: estimates of named estimands, and further named numbers."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import numpy as np

from simstudy.core.arrays import Matrix, Vector

PARTS = "value", "se", "df", "low", "high", "p_value"  # of an Estimate


@dataclass(eq=False, slots=True)
class Estimate:
    """An estimate, with its standard error, its interval or its p-value.

    The interval is `low` to `high` if they are given, and otherwise value ± t·se. The test
    uses `p_value` if it is given, and otherwise the interval.

    Args:
        value: The estimate: a number, or a vector.
        se: Its standard error, of the same shape.
        df: The degrees of freedom of t. Without them the interval is normal.
        low: The interval's lower end.
        high: The interval's upper end.
        p_value: The p-value of the test that the estimand equals the study's `null_value`.

    Example:
        >>> low, high = Estimate(1.0, se=0.5).interval(0.95)
        >>> print(f"{low:.2f} to {high:.2f}")
        0.02 to 1.98
    """

    value: Any
    se: Any = None
    _: KW_ONLY
    df: Any = None
    low: Any = None
    high: Any = None
    p_value: Any = None

    def interval(self, level: float = 0.95) -> tuple[Any, Any] | None:
        """Return the two ends of the interval at this level, or None if none can be formed."""
        if self.low is not None:
            return self.low, self.high
        if self.se is None:
            return None
        reach = critical_value(level, self.df) * np.asarray(self.se)
        return self.value - reach, self.value + reach


def critical_value(level: float, df: Any = None) -> Any:
    """Return the two-sided critical value of t on `df` degrees of freedom, or of the normal law."""
    if df is None:
        from statistics import NormalDist

        return NormalDist().inv_cdf((1 + level) / 2)
    from scipy.special import stdtrit

    distinct, place = np.unique(np.where(np.isnan(df), np.inf, df), return_inverse=True)
    return stdtrit(distinct, (1 + level) / 2)[place]


@dataclass(eq=False, kw_only=True)
class Outputs:
    """What a method gave on one replication. `Fits` extends it to the slopes of a block."""

    estimates: Mapping[str, Estimate] = field(default_factory=dict)  # by estimand
    numbers: Mapping[str, float] = field(default_factory=dict)  # stored, and averaged by name
    predict: Callable[[Matrix], Vector] | None = None  # of a model that has no slopes
