"""The folds of cross-validation. Every method on one replication gets the same ones."""

import math
from collections import Counter
from typing import Annotated

from pydantic import Field

from simstudy.core.arrays import Indices, as_codes, read_only
from simstudy.core.draws import Sample
from simstudy.core.errors import OptionError
from simstudy.core.options import Count, Labels
from simstudy.core.streams import Stream
from simstudy.solvers.folds import rows_by_label

Folds = Annotated[Count, Field(ge=2)] | Labels  # how many, or each row's fold


def fold_labels(sample: Sample, folds: Folds = 10) -> Indices:
    """Return each row's fold, coded 0, 1, 2, …

    Clusters stay whole. With fewer rows or clusters than folds, each is its own fold.
    """
    return sample.shared(("fold labels", folds), lambda: read_only(_labels(sample, folds)))


def held_out_rows(sample: Sample, folds: Folds) -> list[Indices]:
    """Return the rows that each fold holds out."""
    return sample.shared(("folds", folds), lambda: rows_by_label(_labels(sample, folds)))


def check_folds(folds: Folds, n: int) -> None:
    """Refuse labels that cannot split n rows."""
    if isinstance(folds, int):
        return
    if len(folds) != n:
        raise OptionError("folds", f"has {len(folds)} labels, but n = {n}.")
    if len(set(folds)) < 2:
        raise OptionError("folds", "has a single label, but two or more are needed.")


def fewest_training_rows(folds: Folds, n: int) -> int:
    """Return the rows that are left by the largest fold, if there are no clusters."""
    return n - (math.ceil(n / folds) if isinstance(folds, int) else max(Counter(folds).values()))


def _labels(sample: Sample, folds: Folds) -> Indices:
    n, clusters = len(sample.X), sample.regressors.clusters
    if not isinstance(folds, int):
        codes = as_codes(folds, "folds", n)
        if clusters is not None and len(set(zip(clusters, codes, strict=True))) > max(clusters) + 1:
            raise OptionError("folds", "splits a cluster: give all of its rows the same fold.")
        return codes
    units = n if clusters is None else int(clusters.max()) + 1
    codes = Stream.FOLDS.generator(sample.seed, sample.first, units).permutation(units) % folds
    return codes if clusters is None else codes[clusters]
