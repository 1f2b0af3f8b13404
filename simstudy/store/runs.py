"""Saving and opening a run. Each keeps its manifest and summary in runs/; the latest is on top."""

import hashlib
import io
import os
from contextlib import suppress
from pathlib import Path

import pandas as pd

from simstudy.core.errors import InputError
from simstudy.store import format_1
from simstudy.store.files import write_atomically
from simstudy.store.manifest import Manifest, read_manifest
from simstudy.store.series import Store

LATEST = "manifest.json"


def save_run(folder: Path, manifest: Manifest, rows: pd.DataFrame) -> Manifest:
    """Return the manifest as saved, under a name that its results decide."""
    summary, runs = rows.to_parquet(index=False), folder / "runs"
    records = "".join(record.model_dump_json() for record in manifest.scenarios)
    names = {"run": _digest(records.encode() + summary), "summary_digest": _digest(summary)}
    manifest = manifest.model_copy(update=names)
    text = manifest.as_file()
    runs.mkdir(exist_ok=True)
    write_atomically(runs / f"{manifest.run}.parquet", summary)
    write_atomically(runs / f"{manifest.run}.json", text)
    write_atomically(folder / LATEST, text)
    return manifest


def open_run(path: str | os.PathLike[str]) -> tuple[Path, Manifest, pd.DataFrame]:
    """Return the folder, the manifest and the summary's rows, of a folder or of runs/ID.json."""
    path = Path(path).expanduser()
    file = path if path.suffix == ".json" and not path.is_dir() else path / LATEST
    manifest = read_manifest(file)
    folder = file.parent if file.name == LATEST else file.absolute().parents[1]
    with suppress(Exception):  # a damaged file of format 1 can fail in many ways
        summary = (folder / "runs" / f"{manifest.run}.parquet").read_bytes()
        if manifest.format == 1:
            rows = pd.read_parquet(io.BytesIO(summary)).assign(warnings=0)
            return folder, format_1.upgraded(manifest, rows.metric.unique()), rows
        if _digest(summary) == manifest.summary_digest:
            return folder, manifest, pd.read_parquet(io.BytesIO(summary))
    raise InputError(
        f"The summary in {folder / 'runs'} is missing or damaged. Run the study again: it is"
        " rebuilt from the store."
    )


def latest_manifest(folder: Path) -> Manifest | None:
    with suppress(InputError):
        return read_manifest(folder / LATEST)
    return None


def unused_series(folder: Path) -> dict[str, list[Path]]:
    """Return the files of each stored series that the latest run does not use."""
    manifest = read_manifest(folder / LATEST)
    records = [record for one in manifest.scenarios for record in one.estimators.values()]
    used = {name for record in records for name in (record.key, record.outputs)}
    return Store(folder, manifest.format).contents(lambda series: series not in used)


def labels_of_series(folder: Path) -> dict[str, str]:
    """Return, for each series, the estimator and the run that last used it."""
    manifests = []
    for path in (folder / "runs").glob("*.json"):
        with suppress(InputError):
            manifests.append(read_manifest(path))
    return {
        series: f"{label!r}, of runs/{manifest.run}.json ({manifest.created[:10]})"
        for manifest in sorted(manifests, key=lambda manifest: manifest.created)
        for scenario in manifest.scenarios
        for label, record in scenario.estimators.items()
        for series in (record.key, record.outputs or record.key)
    }


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
