"""manifest.json: what a run was, in plain data that can be read without running any code."""

import reprlib
from dataclasses import MISSING, fields
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field, ValidationError
from pydantic_core import from_json

from simstudy.core.errors import InputError
from simstudy.core.options import Options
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


def options_of(options: Options, *, changed_only: bool = False) -> dict[str, Any]:
    values = {
        field.name: getattr(options, field.name)
        for field in fields(options)
        if not (changed_only and field.default is not MISSING)
        or getattr(options, field.name) != field.default
    }
    return {name: _plain(value) for name, value in values.items() if not name.startswith("_")}


def describe(options: Options) -> str:
    """The Python call that makes it."""
    changed = options_of(options, changed_only=True)
    if list(changed) == ["method"]:
        return str(changed["method"])
    return f"{type(options).__name__}({', '.join(f'{k}={v!r}' for k, v in changed.items())})"


def _plain(value: Any) -> Any:
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, Options):
        return {"kind": type(value).__name__, **options_of(value)}
    if isinstance(value, tuple):
        rows = [_plain(entry) for entry in value[:101]]
        size = sum(len(row) if isinstance(row, list) else 1 for row in rows)
        return rows if size <= 100 else reprlib.repr(rows)
    if isinstance(value, partial):
        keywords = ", ".join(f"{name}={_plain(v)!r}" for name, v in value.keywords.items())
        return f"{_plain(value.func)}({keywords})"
    if hasattr(value, "__qualname__"):
        return f"{getattr(value, '__module__', '')}.{value.__name__}".removeprefix("__main__.")
    if repr(value) == object.__repr__(value):  # which only gives an address
        return type(value).__name__
    return str(value) if isinstance(value, Path) else " ".join(repr(value).split())[:200]
