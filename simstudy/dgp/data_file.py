"""The design whose regressors are the rows of a user's data file."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Literal

from simstudy.core.arrays import as_matrix, read_only
from simstudy.core.options import Count, ListOf, Number
from simstudy.dgp.covariances import SampleCovariance
from simstudy.dgp.x import GivenRows


@dataclass(frozen=True)
class DataFile(GivenRows):
    r"""A design whose regressors are the rows of a data file.

    A random X resamples the rows with replacement, and a fixed X is the file as it is. The object
    holds the numbers and is known by their digest, so workers need no copy of the file.

    Args:
        path: Delimited text, a spreadsheet, or a Stata or Parquet file. It may end in .gz or .bz2.
        columns: The columns to use, by name in any letter case or by position from 1. All of them
            by default.
        standardize: Whether to give each column mean 0 and variance 1.
        missing: "refuse" stops at a missing value in a chosen column; "drop" leaves its row out.
        sheet: A spreadsheet's sheet, by name or position, if several hold numbers.
        header: Whether the table begins with names, if its first row could be names or data.
        decimal: The decimal mark, if nothing in the file shows whether 1,234 is a fraction.
        missing_values: Further codes for a missing value, such as "?" or -99.

    Example:
        >>> import pathlib, simstudy, tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     path = pathlib.Path(folder, "people.csv")
        ...     _ = path.write_text("name,age,wage\nAnn,34,21.5\nBo,-99,9\nCy,51,30\nDi,28,12")
        ...     x = simstudy.DataFile(path, ["age", "wage"], missing="drop", missing_values=-99)
        >>> x.shape
        (3, 2)
    """

    path: str | Path = field(compare=False)
    columns: ListOf[Count | str] | Count | str | None = None
    standardize: bool = False
    missing: Literal["refuse", "drop"] = "refuse"
    sheet: Count | str | None = None
    header: bool | None = None
    decimal: Literal[".", ","] | None = None
    missing_values: ListOf[Number | str] | Number | str = ()
    digest: str = field(init=False, default="", repr=False)

    def check(self) -> None:
        object.__setattr__(self, "digest", self._contents[1])

    @property
    def table(self) -> SampleCovariance:
        return self._contents[0]

    @cached_property
    def _contents(self) -> tuple[SampleCovariance, str]:
        from simstudy.dgp.table_file import file_stamp

        columns = (self.columns,) if isinstance(self.columns, int | str) else self.columns
        reading = {name: getattr(self, name) for name in ("missing", "sheet", "header", "decimal")}
        codes = self.missing_values
        reading["missing_values"] = codes if isinstance(codes, tuple) else (codes,)
        return _load(file_stamp(self.path), self.standardize, columns=columns, **reading)

    def describe(self) -> str:
        kind = "standardised regressors" if self.standardize else "regressors"
        return f"{kind} from the {self.shape[0]} rows of {Path(self.path).name}"


@lru_cache(maxsize=32)
def _load(stamp: Any, standardize: bool, **reading: Any) -> tuple[SampleCovariance, str]:
    from simstudy.dgp.table_file import read_table

    X = as_matrix(read_table(stamp[0], **reading), stamp[0].name)
    if standardize:
        from simstudy.solvers.columns import standardise

        X = read_only(standardise(X, True, True)[0])
    digest = hashlib.sha256(repr(X.shape).encode() + X.tobytes()).hexdigest()
    return SampleCovariance(X.shape[1], X), digest
