"""manifest.json: what a run was, in plain data that can be read without running any code."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field, ValidationError
from pydantic_core import from_json

from simstudy.core.errors import InputError
from simstudy.core.truth import Tail

FORMAT = 1
Key = Annotated[str, Field(pattern=r"^[0-9a-f]+$")]  # it becomes part of a path


class EstimatorRecord(BaseModel):
    key: Key  # its folder in the store
    description: str
    options: dict[str, Any]
    tail: Tail
    failures: int = 0  # draws with no estimate
    incidents: int = 0  # those, and the draws on which a custom metric failed
    first_incident: tuple[int, str] | None = None  # the replication and the message
    warnings: int = 0  # fits that were kept although they warned
    first_warning: tuple[int, str] | None = None
    oracle: bool = False  # whether it makes use of the truth


class MetricRecord(BaseModel):
    """What one name in the summary's `metric` column stands for."""

    measure: str | None  # the built-in measure, such as coverage; None for a user's own number
    estimand: str | None  # its scalar estimand, or the number of its coefficient
    title: str  # short, for an axis or a caption
    description: str  # a sentence or two
    nominal: float | None = None  # the value to compare with, such as the level of an interval
    ranked: bool = False  # whether the least value is the best
    paired: bool = False  # whether `paired` and `against_best` can compare it draw by draw


class ScenarioRecord(BaseModel):
    settings: dict[str, Any]
    dgp: str
    options: dict[str, Any]
    measures: dict[str, Any]
    seed: int
    replications: int
    baseline: str | None
    precision: float | None
    capped: bool  # whether max_replications came before that precision
    estimators: dict[str, EstimatorRecord]
    skipped: dict[str, str]


class Manifest(BaseModel):
    format: int = FORMAT
    run: Key  # names its copy and its summary in runs/
    name: str
    aim: str
    arguments: list[str] | None
    command: str | None
    created: str
    versions: dict[str, str]
    config: dict[str, Any]
    swept: list[str]
    axes: list[list[str]] = []  # the swept keys, grouped where they move together
    main_metric: str = "wmse"
    metrics: dict[str, MetricRecord] = {}
    presentation: dict[str, Any] = {}
    notes: list[str] = []  # what a reader of the numbers must know
    computed: int  # fits
    reused: int
    scenarios: list[ScenarioRecord]


def read_manifest(path: Path) -> Manifest:
    try:
        content = from_json(path.read_bytes())
        if isinstance(content, dict) and content.get("format", FORMAT) > FORMAT:
            raise InputError(f"{path} was written by a newer simstudy: upgrade to open it.")
        return Manifest.model_validate(content)
    except InputError:
        raise
    except OSError:
        raise InputError(
            f"{path.parent} holds no finished study ({path.name} cannot be read). Give the folder"
            " that `simstudy run` wrote, such as results/default; if it was stopped, run it again."
        ) from None
    except (ValueError, TypeError, ValidationError):
        raise InputError(
            f"{path} is damaged, or is not simstudy's. Run the study again to rewrite it."
        ) from None
