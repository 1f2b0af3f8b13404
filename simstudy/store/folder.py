"""An output folder: ours alone, and used by one command at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from simstudy.core.errors import InputError

LOCK = ".simstudy.lock"
HARMLESS = {LOCK, ".DS_Store", "Thumbs.db", ".gitkeep", ".gitignore", ".ipynb_checkpoints"}


@contextmanager
def claimed(out: Path, kind: str) -> Iterator[None]:
    """Create, mark and lock the folder for `simstudy <kind>`, or refuse it."""
    marker = out / f"simstudy-{kind}.txt"
    lock = FileLock(out / LOCK, timeout=0)
    try:
        out.mkdir(parents=True, exist_ok=True)
        present = sorted({path.name for path in out.iterdir()} - HARMLESS)
        if present and marker.name not in present:
            raise InputError(
                f"{out} holds files that `simstudy {kind}` did not write, such as {present[0]}."
                " Choose a new or empty folder with --out."
            )
        lock.acquire()
    except Timeout:
        raise InputError(
            f"Another simstudy command is using {out}. Wait for it, or choose another --out."
        ) from None
    except OSError as error:
        raise InputError(
            f"{out} cannot be used as a folder ({error.strerror}). Choose another with --out."
        ) from None
    try:
        if not marker.exists():
            marker.write_text(f"`simstudy {kind}` writes to this folder.\n", encoding="utf-8")
        yield
    finally:
        lock.release()
