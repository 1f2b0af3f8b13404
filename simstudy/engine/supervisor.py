"""The outside of a worker process: starting it, timing its fits, and seeing where it died.

Each of joblib's workers, a thread here or a dask worker elsewhere, looks after one process. So a
crash or a hang in a user's code costs that process alone, and is traced to its method and draw.
"""

import atexit
import os
import pickle
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

import psutil

from simstudy.engine.activity import IDLE, SIZE, Activity, shared_memory

TICK, SLOW = 0.05, 2.0  # seconds
# Ctrl-C is left to the parent. It is set aside first, since the imports take a while.
START = (
    "import signal, sys; signal.signal(signal.SIGINT, signal.SIG_IGN); sys.path[:] = sys.argv[5:]\n"
    "from simstudy.core.garbage import starting_up\n"
    "with starting_up(): from simstudy.engine.worker import serve\n"
    "serve(*sys.argv[1:5])"
)
LIBRARIES = "OMP", "OPENBLAS", "MKL", "BLIS", "NUMBA", "NUMEXPR"
ENVIRONMENT = {f"{library}_NUM_THREADS": "1" for library in LIBRARIES}
ENVIRONMENT |= {"VECLIB_MAXIMUM_THREADS": "1", "PYTHONHASHSEED": "0"}


@dataclass(frozen=True)
class Team:
    """What a run's workers have in common. Those that ran a user's code serve no other run."""

    run: str = ""  # empty for those that only ever run simstudy's own code, and can be reused
    folder: str = ""  # to work in
    module_folder: str = ""  # where a study's own modules are
    has_user_code: bool = False
    has_timeout: bool = False


@dataclass(frozen=True)
class Stopped:
    """A task that was lost with its worker."""

    step: int  # as in `activity`
    replication: int
    timed_out: bool


class WorkerProcess:
    def __init__(self, team: Team) -> None:
        descriptor, self._file = tempfile.mkstemp(prefix=f"simstudy-worker-{os.getpid()}-")
        with os.fdopen(descriptor, "r+b") as file:
            file.truncate(SIZE)
        self._activity = Activity(shared_memory(self._file))
        self._answers = SimpleQueue[bytes | None]()
        flags = ("yes" if flag else "" for flag in (team.has_user_code, team.has_timeout))
        path = [str(Path(entry).absolute()) for entry in (*sys.path, team.module_folder)]
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", START, str(os.getpid()), self._file, *flags, *path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=team.folder
            if team.folder and Path(team.folder).is_dir()
            else tempfile.gettempdir(),
            env=os.environ | ENVIRONMENT,
        )
        threading.Thread(target=self._listen, daemon=True).start()
        self.is_busy = True
        self.doing = "", 0, 0.0  # a name, the replication, and the seconds that it has taken

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def perform(
        self, task: tuple[bytes, bytes], names: dict[int, str], timeout: float | None
    ) -> bytes | Stopped:
        with suppress(OSError, ValueError):  # a dead process is noticed below
            pickle.dump(task, self._process.stdin)  # type: ignore[arg-type]
            self._process.stdin.flush()  # type: ignore[union-attr]
        last, seconds, then = None, 0.0, time.monotonic()
        while True:
            try:
                answer = self._answers.get(timeout=TICK)
            except Empty:
                answer = b"" if self.is_alive else None
            self.doing = "", 0, 0.0
            if answer:
                return answer
            now, (count, step, replication) = time.monotonic(), self._activity.current
            # A long gap means that the machine slept, or that this process was suspended.
            spent = 0 if self._activity.is_loading else min(now - then, 20 * TICK)
            seconds, last, then = seconds + spent if count == last else 0, count, now
            timed_out = step > IDLE and timeout is not None and seconds > timeout
            if answer is None or timed_out:
                self.end()
                return Stopped(step, replication, timed_out and answer is not None)
            self.doing = names.get(step, ""), replication, seconds

    def end(self) -> None:
        with suppress(psutil.Error):
            for child in psutil.Process(self._process.pid).children(True) if self.is_alive else ():
                child.kill()
        self._process.kill()
        self._process.wait()
        with suppress(OSError):
            self._process.stdin.close()  # type: ignore[union-attr]
        with suppress(OSError):
            Path(self._file).unlink()

    def _listen(self) -> None:
        stream: Any = self._process.stdout
        with suppress(Exception), stream:
            while True:
                self._answers.put(pickle.load(stream))
        self._answers.put(None)


_processes: dict[Team, list[WorkerProcess]] = {}
_dismissed: set[str] = set()  # runs that are over, whose last tasks may still arrive
_lock = threading.Lock()


def perform(
    team: Team, index: int, task: tuple[bytes, bytes], names: dict[int, str], timeout: float | None
) -> tuple[int, bytes | Stopped]:
    """Hand a task to an idle process of the team, or to a new one, and wait for its answer."""
    with _lock:
        if team.run in _dismissed:
            return index, Stopped(IDLE, 0, False)
        members = _processes[team] = [one for one in _processes.get(team, ()) if one.is_alive]
        if not (idle := [one for one in members if not one.is_busy]):
            members += (idle := [WorkerProcess(team)])
        process = idle[0]
        process.is_busy = True
    answer = process.perform(task, names, timeout)
    process.is_busy = False
    return index, answer


def slow_steps(team: Team) -> list[str]:
    """Return a phrase for each fit or draw that is taking long."""
    doing = [process.doing for process in _processes.get(team, ()) if process.is_busy]
    return [
        f"{name} has taken {seconds:.0f} s on replication {replication}"
        for name, replication, seconds in doing
        if name and seconds > SLOW
    ]


def dismiss(team: Team) -> None:
    """End a run's processes. Reusable ones stay if they are idle."""
    with _lock:
        _dismissed.update([team.run] if team.run else [])
        for process in _processes.pop(team, ()):
            if team.run or process.is_busy:
                process.end()
            else:
                _processes.setdefault(team, []).append(process)


@atexit.register
def _end_all() -> None:
    for members in _processes.values():
        for process in members:
            process.end()
