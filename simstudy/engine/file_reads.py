"""The files that users' code reads, as Python's audit hook reports them."""

import hashlib
import os
import site
import sys
import sysconfig
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from types import CodeType, FrameType
from typing import Any

PACKAGE = Path(__file__).resolve().parents[1]
ABSENT, CHANGED = "absent", "changed during the run"  # in place of a digest
_SHIPPED_STUDIES = os.path.normcase(PACKAGE / "experiments")  # they count as a user's own
_EVENTS = {"open", "sqlite3.connect", "ctypes.dlopen"}
_NOT_DATA = "/proc/", "/sys/", "/dev/"
_COMPILED = ".pyc", ".nbi", ".nbc", ".lock"


@dataclass
class FileRead:
    digest: str
    state: tuple[int, int] | None  # its size and time, to notice an edit without reading it again
    owners: set[str] = field(default_factory=set)  # what was running
    functions: set[str] = field(default_factory=set)  # the users' functions that opened it


class FileReads:
    """A record for a whole process, since a function may keep what it has read."""

    def __init__(self) -> None:
        self._reads: dict[str, FileRead] = {}
        self._written: set[str] = set()
        self._owners: Callable[[], Iterable[str]] = tuple
        self._busy = threading.local()

    @contextmanager
    def recording(self, owners: Callable[[], Iterable[str]]) -> Iterator[None]:
        _install_hook()
        self._owners = owners
        _recorders.append(self)
        try:
            yield
        finally:
            _recorders.remove(self)

    def inputs(self) -> dict[str, FileRead]:
        """Return them without the code's scratch files, which it wrote or has removed."""
        for path, read in list(self._reads.items()):
            if path in self._written or (read.digest != ABSENT and not Path(path).exists()):
                del self._reads[path]
        return dict(self._reads)

    def note(self, path: str, flags: int, frame: FrameType | None) -> None:
        if getattr(self._busy, "now", False) or path.startswith(_NOT_DATA) or is_installed(path):
            return
        if flags & (os.O_WRONLY | os.O_TRUNC | os.O_EXCL | os.O_APPEND):
            self._written.add(path)
        elif path.endswith(".pyc") and "__pycache__" in path:
            # Python then reads the source, which is seen, and is never a second out of date.
            raise FileNotFoundError(path)
        elif not path.endswith(_COMPILED) and (function := _opener(frame)) is not None:
            self._busy.now = True
            try:
                self._add(path, function)
            finally:
                self._busy.now = False

    def _add(self, path: str, function: str) -> None:
        if (state := _state(path)) is None and not function:  # a library looking for its settings
            return
        if path not in self._reads:
            self._reads[path] = FileRead(file_digest(path), state)
        read = self._reads[path]
        if state != read.state and file_digest(path) != read.digest:
            read.digest = CHANGED
        read.state = state
        read.owners.update(self._owners())
        read.functions.update([function] if function else [])


_recorders: list[FileReads] = []


@cache
def _install_hook() -> None:
    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if _recorders and event in _EVENTS and isinstance(arguments[0], str | bytes | os.PathLike):
            flags = arguments[2] if event == "open" else 0
            _recorders[-1].note(os.fsdecode(arguments[0]), flags, sys._getframe().f_back)

    sys.addaudithook(hook)


def _opener(frame: FrameType | None) -> str | None:
    """The user's function behind a call; "" if there is none; None for a library's own import."""
    while frame:
        file = frame.f_code.co_filename
        if Path(file).parent == Path(__file__).parent:  # the engine, which called it all
            break
        if not (file.startswith("<frozen") or is_installed(file)):
            return function_name(frame.f_code)
        if frame.f_code.co_name == "<module>":
            return None
        frame = frame.f_back
    return ""


def function_name(code: CodeType) -> str:
    """Without its file, whose name does not survive the way to a worker."""
    return f"{code.co_firstlineno}:{code.co_qualname}"


def file_digest(path: str) -> str:
    try:
        if not Path(path).is_file():  # reading a pipe would take what the user's code waits for
            return ABSENT
        with Path(path).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except (OSError, ValueError):
        return ABSENT


def _state(path: str) -> tuple[int, int] | None:
    try:
        status = Path(path).stat()
    except (OSError, ValueError):
        return None
    return status.st_size, status.st_mtime_ns


def is_installed(file: str) -> bool:
    """Return whether a file belongs to Python, to an installed library or to simstudy."""
    path = os.path.normcase(os.path.abspath(file))  # noqa: PTH100
    return path.startswith(_homes()) and not path.startswith(_SHIPPED_STUDIES)


@cache
def _homes() -> tuple[str, ...]:
    libraries = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
    # On Windows the environment itself is listed too, and a user's files may be in it.
    homes = [Path(home) for home in libraries if home != sys.prefix] + [PACKAGE]
    forms = {form for home in homes for form in (home.absolute(), home.resolve())}
    return tuple(os.path.normcase(form) + os.sep for form in forms)
