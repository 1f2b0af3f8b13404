"""An output folder: used by one command at a time, which replaces only the files that it wrote."""

import hashlib
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import BaseModel, TypeAdapter

from simstudy.core.errors import InputError
from simstudy.store.files import write_atomically

LOCK, LEDGER = ".simstudy.lock", ".simstudy-files.json"
HARMLESS = {LOCK, ".DS_Store", "Thumbs.db", ".gitkeep", ".gitignore", ".ipynb_checkpoints"}


class WrittenFile(BaseModel):
    group: str
    digests: list[str]  # two while it is being replaced, so that a crash leaves it ours


_LEDGER = TypeAdapter(dict[str, WrittenFile])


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


def write_files(folder: Path, files: Mapping[str, bytes], group: str) -> list[Path]:
    """Make these the group's files, and return the paths that had to be left as they were.

    Names are relative to the folder, with forward slashes. The group's other files are removed.
    A file is replaced or removed only if simstudy wrote it under that name and it is unchanged.
    """
    ledger = _read_ledger(folder)
    new = {name: _digest(content) for name, content in files.items()}
    outdated = [name for name, file in ledger.items() if file.group == group and name not in new]
    found = {name: _digest_at(folder / name) for name in (*new, *outdated)}
    left = [
        name
        for name, digest in found.items()
        if digest not in (None, new.get(name), *(ledger[name].digests if name in ledger else ()))
    ]
    changed = [name for name in new if name not in left]
    folder.mkdir(parents=True, exist_ok=True)
    for name in changed:
        ledger[name] = WrittenFile(group=group, digests=[new[name], found[name] or new[name]])
    write_atomically(folder / LEDGER, _LEDGER.dump_json(ledger))
    for name in changed:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / name, files[name])
        ledger[name].digests = [new[name]]
    for name in outdated:
        if name not in left:
            (folder / name).unlink(missing_ok=True)
        del ledger[name]
    write_atomically(folder / LEDGER, _LEDGER.dump_json(ledger))
    return [folder / name for name in left]


def written(folder: Path, group: str) -> list[Path]:
    """Return the group's files that are still there, edited or not."""
    names = (name for name, file in _read_ledger(folder).items() if file.group == group)
    return [folder / name for name in names if (folder / name).exists()]


def is_unchanged(folder: Path, name: str) -> bool:
    """Return whether a file is as simstudy last wrote it."""
    record = _read_ledger(folder).get(name)
    return record is not None and _digest_at(folder / name) in record.digests


def left_alone(path: Path) -> str:
    """Return the sentence that tells a user of a file that `write_files` left."""
    return (
        f"{path} was edited, or is not simstudy's, so it is left as it was and may be out of date."
        " Move or delete it to get a current one."
    )


def warn_left_alone(paths: Iterable[Path]) -> None:
    for path in paths:
        print(left_alone(path), file=sys.stderr)


def _read_ledger(folder: Path) -> dict[str, WrittenFile]:
    with suppress(OSError, ValueError):  # without a ledger no file is ours, which is the safe side
        ledger = _LEDGER.validate_json((folder / LEDGER).read_bytes())
        inside = (n for n in ledger if not Path(n).anchor and ".." not in Path(n).parts)
        return {name: ledger[name] for name in inside}
    return {}


def _digest_at(path: Path) -> str | None:
    if path.is_symlink() or path.is_dir():
        return "not a plain file"
    return _digest(path.read_bytes()) if path.exists() else None


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
