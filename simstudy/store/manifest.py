"""manifest.json: what a run was, in plain data that can be read without running any code."""

import hashlib
import json
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, Field
from pydantic_core import to_json

from simstudy.core.errors import InputError
from simstudy.measures.base import Measure
from simstudy.measures.medians import MedianOfScore

FORMAT = 2
Folder = Annotated[str, Field(pattern=r"^[0-9a-f]+(-\d+)?$")]  # it becomes part of a path


class EstimatorRecord(BaseModel):
    key: Folder  # of its scores in the store
    outputs: Folder | None = None  # of what it returned, which may be the same folder
    inputs: dict[str, str] = {}  # a digest of each thing that the keys cover
    description: str
    options: dict[str, Any]
    oracle: bool = False  # whether it makes use of the truth
    failures: int = 0  # draws with no estimate
    incidents: int = 0  # those, and the draws on which a custom metric failed
    first_incident: tuple[int, str] | None = None  # the replication and the message
    warnings: int = 0  # fits that were kept although they warned
    first_warning: tuple[int, str] | None = None


class MetricRecord(BaseModel):
    """What one name in the summary's `metric` column stands for."""

    measure: str | None  # the built-in measure, such as coverage; None for a user's own number
    estimand: str | None  # its scalar estimand, or the number of its coefficient
    title: str  # short, for an axis or a caption
    description: str  # a sentence or two
    nominal: float | None = None  # the value to compare with, such as the level of an interval
    ranked: bool = False  # whether the least value is the best
    score: str | None = None  # the score of one fit whose mean it is, if it is one
    is_root: bool = False  # whether it is the square root of that mean
    median_of: str | None = None  # the score of one fit whose median it is, if it is one

    @classmethod
    def of(cls, measure: Measure) -> Self:
        return cls(
            measure=measure.name or None,
            estimand=measure.estimand,
            title=measure.heading,
            description=measure.description,
            nominal=measure.nominal,
            ranked=measure.ranked,
            score=measure.scores[0] if measure.pairing else None,
            is_root=measure.pairing == "root",
            median_of=measure.scores[0] if isinstance(measure, MedianOfScore) else None,
        )

    @property
    def paired(self) -> bool:
        """Whether two estimators can be compared on it draw by draw."""
        return self.score is not None


class ScenarioRecord(BaseModel):
    settings: dict[str, Any]
    dgp: str
    options: dict[str, Any]
    measures: dict[str, Any]
    vector: str | None = None  # the name of the vector estimand
    estimands: list[str] = []  # the others, after the numbers of the followed coefficients
    seed: int
    replications: int
    baseline: str | None
    precision: float | None
    capped: bool  # whether max_replications came before that precision
    estimators: dict[str, EstimatorRecord]
    skipped: dict[str, str]


class Manifest(BaseModel):
    format: int = FORMAT
    run: Folder  # names its copy and its summary in runs/
    summary_digest: str = ""  # of that summary's file
    name: str
    origin: str = ""  # a digest that tells apart study files of the same name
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

    def as_file(self) -> bytes:
        content = json.loads(self.model_dump_json())
        content["checksum"] = _checksum(content)
        return to_json(content, indent=1)


def read_manifest(path: Path) -> Manifest:
    try:
        content = json.loads(path.read_bytes())
        if content["format"] > FORMAT:
            raise InputError(f"{path} was written by a newer simstudy: upgrade to open it.")
        if content["format"] != 1 and content.pop("checksum") != _checksum(content):
            raise ValueError("the checksum differs")
        return Manifest.model_validate(content)
    except InputError:
        raise
    except OSError:
        raise InputError(
            f"{path.parent} holds no finished study ({path.name} cannot be read). Give the folder"
            " that `simstudy run` wrote, such as results/default; if it was stopped, run it again."
        ) from None
    except (ValueError, TypeError, KeyError):
        raise InputError(
            f"{path} is damaged, or is not simstudy's. Run the study again to rewrite it."
        ) from None


def _checksum(content: Any) -> str:
    """Of the contents and not the bytes, since git may change the ends of the lines."""
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16]
