"""Comparing our risks with those of a peer that draws its own random numbers."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from benchmarks.commands import Simulated
from benchmarks.tables import AGREE, Row

MOST_ERRORS = 4.5  # how many Monte Carlo errors may separate two estimates of one risk
IN_WORDS = (
    f"The risks agree if no gap between the two exceeds {MOST_ERRORS:g} Monte Carlo errors."
    " A loss that has no variance is left out."
)


def agreement(ours: Sequence[Simulated], theirs: Sequence[Simulated]) -> Row:
    """Return the cells that compare the risks of each round."""
    if not theirs:
        return {"Risks": "", "Largest gap": "", AGREE: "unknown"}
    gaps = np.concatenate([_gaps(a.wmse, b.wmse) for a, b in zip(ours, theirs, strict=True)])
    return {
        "Risks": str(len(gaps)),
        "Largest gap": f"{gaps.max():.1f}",
        AGREE: bool(gaps.max() <= MOST_ERRORS),
    }


def _gaps(ours: pd.DataFrame, theirs: pd.DataFrame) -> pd.Series:
    keys = [key for key in theirs if key in ours and key not in ("value", "mcse", "replications")]
    both = ours.merge(theirs, "outer", keys, suffixes=("", "_peer"), validate="one_to_one")
    both = both[both.mcse != np.inf]
    # A small sample of skewed losses often understates its own error, so ours is a floor for it.
    floor = both.mcse * np.sqrt(both.replications / both.replications_peer)
    error = np.hypot(both.mcse, np.maximum(both.mcse_peer, floor))
    return (both.value - both.value_peer).abs() / error
