"""A study as the engine takes it: plain frozen objects, with no trace of where they came from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from simstudy.core.errors import OptionError, suggest
from simstudy.core.options import Count, Number, Options, Positive, Whole
from simstudy.dgp.base import DGP
from simstudy.estimators.base import Method
from simstudy.measures.settings import Measures

MOST_SCENARIOS = 100_000
Replications = Annotated[Count, Field(ge=2, le=10**10)]


@dataclass(frozen=True, eq=False, kw_only=True)
class Scenario(Options):
    """One point of the grid."""

    dgp: DGP
    estimators: Mapping[str, Method]  # by label
    settings: dict[str, Any] = field(default_factory=dict)  # swept keys: numbers, text or null
    measures: Measures = field(default_factory=Measures)
    seed: Whole = 1
    replications: Replications = 1000  # with `precision`, those of the first stage
    baseline: str | None = None  # the label that differences and ratios refer to
    precision: Annotated[Number, Field(gt=0, lt=1)] | None = None  # mcse / wmse to aim for
    max_replications: Replications = 1_000_000
    timeout: Positive | None = None  # seconds for one fit
    warnings: Literal["keep", "fail"] = "keep"  # what becomes of a fit that warns

    def check(self) -> None:
        if not self.estimators:
            raise OptionError("estimator", "is empty: name one or more.")
        if self.baseline is not None and self.baseline not in self.estimators:
            hint = suggest(self.baseline, self.estimators)
            raise OptionError(
                "baseline", f"is {self.baseline!r}, which is not in the study. {hint}"
            )
        if self.precision is None:
            self.refuse_unused("without precision", "max_replications")
        elif self.max_replications < self.replications:
            raise OptionError("max_replications", "is below replications: raise it.")


@dataclass(frozen=True, kw_only=True)
class Backend(Options):
    name: Literal["local", "dask"] = "local"
    address: str | None = None  # of a dask scheduler; None starts a cluster on this machine

    def check(self) -> None:
        if self.name == "local":
            self.refuse_unused("unless backend=dask", "address")


@dataclass(frozen=True, eq=False, kw_only=True)
class Study(Options):
    name: str  # names the folder under results/
    scenarios: tuple[Scenario, ...]
    aim: str = ""
    backend: Backend = field(default_factory=Backend)
    plot: bool = True
    keep_estimates: bool | None = None  # None keeps them unless they are large or cheap to refit
    axes: tuple[tuple[str, ...], ...] = ()  # the swept keys, grouped where they move together
    # `labels`, `figures`, `tables` and `published`, as plain data. They change no number.
    presentation: dict[str, Any] = field(default_factory=dict)
    config: dict[str, Any] = field(default_factory=dict)  # resolved, and fit for JSON
    arguments: tuple[str, ...] | None = None  # what follows `simstudy run`; None if made of objects
    folder: Path | None = None  # of the study file, where its own modules are

    @property
    def swept(self) -> list[str]:
        return list(dict.fromkeys(key for scenario in self.scenarios for key in scenario.settings))
