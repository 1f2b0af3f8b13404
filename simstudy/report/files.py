"""Writing beside the results, without touching anyone else's files."""

from collections.abc import Container, Iterable
from pathlib import Path

from simstudy.core.errors import InputError
from simstudy.store.files import write_atomically

RISK_PLOT, PAGE, TABLES, PLOTS = "risk.png", "report.html", "tables", "plots"
# Every file made here holds these words, in a comment or in its metadata.
SIGNATURE = "Made by simstudy, which replaces this file"


def is_ours(path: Path) -> bool:
    return path.is_file() and SIGNATURE.encode() in path.read_bytes()


def remove_outdated(folder: Path, keeping: Container[Path] = ()) -> None:
    """Remove plots and reports of an earlier run, which would pass for the latest results."""
    for pattern in RISK_PLOT, PAGE, f"{TABLES}/*.tex", f"{TABLES}/*.md", f"{PLOTS}/*.pdf":
        for path in folder.glob(pattern):
            if path not in keeping and is_ours(path):
                path.unlink()


def refuse_others(paths: Iterable[Path]) -> None:
    for path in paths:
        if path.exists() and not is_ours(path):
            raise InputError(f"{path} was not made by simstudy, and is in the way: move it.")


def write_all(files: dict[Path, bytes]) -> None:
    """Write all of them or, if one would replace someone else's, none."""
    refuse_others([*files, *{path.parent for path in files if not path.parent.is_dir()}])
    for path, content in files.items():
        path.parent.mkdir(exist_ok=True)
        write_atomically(path, content)
