"""Computing a few stored replications again, to see whether a user's code still gives them."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from simstudy.engine.fitting import Fitter
from simstudy.measures.columns import is_internal
from simstudy.store.shard import Shard

REPLICATIONS = 4
TOLERANCE = 1e-8  # relative
FAILURE, ESTIMATES = "whether it fails", "the estimates"


@dataclass(frozen=True)
class SpotCheck:
    outputs_differ: bool
    scores_differ: bool
    unrepeatable: frozenset[str]  # what differed between two calls, and so was left out


def spot_check(
    fitter: Fitter, rows: range, stored: Mapping[str, tuple[Shard | None, Shard | None]]
) -> dict[str, SpotCheck]:
    """Compare each method's stored outputs and scores. With neither, see only if it repeats."""
    first, comparisons, again = fitter.fit(rows).fitted, {}, None
    for key, (outputs, scores) in stored.items():
        changed = _differences(outputs, first[key].outputs), _differences(scores, first[key].scores)
        unstable: set[str] = set()
        if any(changed) or not (outputs or scores):
            again = again or fitter.fit(rows).fitted
            unstable = _differences(first[key].outputs, again[key].outputs)
            unstable |= _differences(first[key].scores, again[key].scores)
        named = first[key].scores.traits.numbers | {FAILURE}
        comparisons[key] = SpotCheck(
            bool(changed[0] - unstable),
            bool(changed[1] - unstable),
            frozenset(name if name in named else ESTIMATES for name in unstable),
        )
    return comparisons


def _differences(stored: Shard | None, new: Shard) -> set[str]:
    if stored is None:
        return set()
    names = {FAILURE} if stored.failures != new.failures else set()
    for name in stored.columns.keys() | new.columns.keys():
        old, now = stored.columns.get(name), new.columns.get(name)
        if old is None or now is None:
            values = now if old is None else old
            assert values is not None
            may_be_dropped = values.ndim > 1 or is_internal(name)
            same = may_be_dropped or bool(np.isnan(values).all())
        else:
            same = old.shape == now.shape and np.allclose(old, now, TOLERANCE, 0, equal_nan=True)
        if not same:
            names.add(name)
    return names
