"""Worker processes on this machine: how they get their tasks, and how they end.

joblib waits for ever if a process dies in the middle of a long message. So work and outcomes are
left in files in a private folder, and the messages only name them.
"""

import atexit
import gc
import os
import pickle
import shutil
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir
from typing import Any

import psutil

from simstudy.engine.parcel import Courier


@dataclass(frozen=True)
class FileCourier(Courier):
    folder: Path

    def send(self, index: int, contents: Any) -> Path:
        path = self.folder / str(index)
        with path.open("wb") as file:
            pickle.dump(contents, file, pickle.HIGHEST_PROTOCOL)
        return path

    def receive(self, message: Path) -> Any:
        with message.open("rb") as file:
            contents = pickle.load(file)
        message.unlink()
        return contents


@contextmanager
def through_files() -> Iterator[Courier]:
    with TemporaryDirectory(prefix=_prefix(os.getpid()), ignore_cleanup_errors=True) as folder:
        yield FileCourier(Path(folder))


def follow(parent: int, folder: Path) -> None:
    """Make this worker work in its parent's folder, end when it does, and leave Ctrl-C to it."""

    def watch() -> None:
        with suppress(psutil.Error):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.25)
        for left in Path(gettempdir()).glob(f"{_prefix(parent)}*"):
            shutil.rmtree(left, ignore_errors=True)
        os._exit(1)

    atexit.register(gc.freeze)  # spares the parent a wait for one last garbage collection
    os.chdir(folder)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def _prefix(parent: int) -> str:
    return f"simstudy-tasks-{parent}-"
