"""The kinds of standard error, apart from `linear` so that naming them loads no compiler."""

from typing import Literal

Errors = Literal["robust", "hc0", "hc1", "hc2", "hc3", "homoskedastic"]
