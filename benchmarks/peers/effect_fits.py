"""A treatment effect by hdmpy and by DoubleML. Each is imported when called, as it is optional."""

from typing import Any

import numpy as np

from simstudy.core.arrays import Indices
from simstudy.core.draws import Sample


def hdmpy_selection(data: Sample) -> float:
    from hdmpy import rlassoEffect  # type: ignore[import-untyped]

    return float(rlassoEffect(data.X, data.y, data.d, par=False)["alpha"])


def doubleml(learner: Any, folds: Indices, data: Sample) -> float:
    from doubleml import DoubleMLData, DoubleMLPLR  # type: ignore[import-untyped]

    table = DoubleMLData.from_arrays(data.X, data.y, data.d)
    model = DoubleMLPLR(table, learner, learner, draw_sample_splitting=False)
    model.set_sample_splitting(
        [(np.flatnonzero(folds != k), np.flatnonzero(folds == k)) for k in np.unique(folds)]
    )
    return float(model.fit().coef[0])
