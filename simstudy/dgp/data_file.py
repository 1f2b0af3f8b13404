"""The design whose regressors are the rows of a user's data file."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Literal

from simstudy.core.arrays import as_matrix, read_only
from simstudy.core.options import Count
from simstudy.dgp.cells import Decimal
from simstudy.dgp.covariances import SampleCovariance
from simstudy.dgp.x import GivenRows


@dataclass(frozen=True)
class DataFile(GivenRows):
    """The object holds the numbers and is known by their digest, so workers need no file."""

    path: str | Path = field(compare=False)
    columns: tuple[Count | str, ...] | Count | str | None = None  # names, or positions from 1
    standardize: bool = False  # to mean 0 and variance 1
    missing: Literal["refuse", "drop"] = "refuse"
    sheet: Count | str | None = None
    header: bool | None = None
    decimal: Decimal | None = None
    digest: str = field(init=False, default="", repr=False)

    def check(self) -> None:
        object.__setattr__(self, "digest", self._contents[1])

    @property
    def table(self) -> SampleCovariance:
        return self._contents[0]

    @cached_property
    def _contents(self) -> tuple[SampleCovariance, str]:
        from simstudy.dgp.table_file import Source

        columns = (self.columns,) if isinstance(self.columns, int | str) else self.columns
        reading = {name: getattr(self, name) for name in ("missing", "sheet", "header", "decimal")}
        return _load(Source.at(self.path), self.standardize, columns=columns, **reading)

    def describe(self) -> str:
        kind = "standardised regressors" if self.standardize else "regressors"
        return f"{kind} from the {self.shape[0]} rows of {Path(self.path).name}"


@lru_cache(maxsize=32)
def _load(source: Any, standardize: bool, **reading: Any) -> tuple[SampleCovariance, str]:
    from simstudy.dgp.table_file import read_table

    X = as_matrix(read_table(source.path, **reading), source.path.name)
    if standardize:
        from simstudy.solvers.columns import standardise

        X = read_only(standardise(X, True, True)[0])
    digest = hashlib.sha256(repr(X.shape).encode() + X.tobytes()).hexdigest()
    return SampleCovariance(X.shape[1], X), digest
