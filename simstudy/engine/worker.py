"""The inside of a worker process: it takes a task from its supervisor, and answers, until told."""

import io
import os
import pickle
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

import cloudpickle
import psutil

from simstudy.core.errors import InputError, RunError, SimstudyError
from simstudy.core.user_code import own_the_generators
from simstudy.engine.activity import DRAWING, IDLE, MEASURING, Activity, shared_memory
from simstudy.engine.file_reads import FileRead, FileReads
from simstudy.engine.fingerprint import Fingerprints, package_digest
from simstudy.engine.fitting import Fitter, Work

Request = Callable[[Fitter], Any]
METRICS = "metrics"  # the owner of the files that a metric reads
LONGEST_IDLE = 300  # seconds


@dataclass(frozen=True, eq=False)
class Reply:
    value: Any
    reads: dict[str, FileRead] = field(default_factory=dict)  # by users' code, in this process
    modules: frozenset[str] = frozenset()  # the top-level ones that are loaded


class Worker:
    """Carries out requests in the process that it is in."""

    def __init__(self, activity: Activity) -> None:
        self._activity, self._reads = activity, FileReads()
        self._fitter: Fitter | None = None

    def perform(self, work: Work, request: Request) -> Reply:
        if self._fitter is None or self._fitter.work is not work:
            self._fitter = Fitter(work, self._activity)
        keys = list(work.methods)

        def owners() -> list[str]:
            step = self._activity.current[1]
            return [keys[step - 1]] if step > 0 else [METRICS] if step == MEASURING else keys

        self._activity.begin(DRAWING)
        with self._reads.recording(owners) if work.has_user_code else nullcontext():
            value = request(self._fitter)
        if not work.has_user_code:
            return Reply(value)
        modules = frozenset(name.partition(".")[0] for name in list(sys.modules))
        return Reply(value, self._reads.inputs(), modules - sys.stdlib_module_names)


def pack(work: Work, found: Fingerprints) -> bytes:
    """Pickle work with the users' own modules, as they were when it was fingerprinted."""

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, thing: Any) -> Any:
            # By default a cached function goes by its name, and would be read from the disk.
            if type(thing) is type(_unpack) and thing.__module__ in (
                "__main__",
                *found.own_modules,
            ):
                return _cached, (thing.__wrapped__, thing.cache_parameters())
            return super().reducer_override(thing)

    registered = cloudpickle.list_registry_pickle_by_value()
    modules = [module for name, module in found.own_modules.items() if name not in registered]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        Pickler(buffer := io.BytesIO()).dump((package_digest(), work, found.imported_late))
        return buffer.getvalue()
    except Exception as error:
        raise InputError(
            f"Your own code cannot be sent to the workers ({error}). Create that object inside"
            " your function, or run with --jobs 1 and no timeout."
        ) from None
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)


def _cached(function: Callable[..., Any], parameters: dict[str, Any]) -> Any:
    return lru_cache(**parameters)(function)


@lru_cache(maxsize=1)
def _unpack(parcel: bytes) -> Work:
    try:
        digest, work, modules = pickle.loads(parcel)
    except ImportError as error:
        raise RunError(f"A worker lacks a library ({error}): install it there too.") from None
    if digest != package_digest():
        raise RunError(
            "A worker has another version of simstudy or NumPy, so its numbers could differ."
            " Install the same versions everywhere, and restart."
        )
    sys.modules.update(modules)
    assert isinstance(work, Work)
    return work


def serve(supervisor: str, activity_file: str, has_user_code: str, has_timeout: str) -> None:
    """Read tasks from standard input and answer on standard output, which are then private."""
    tasks, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr  # it can print any letter, which a pipe's encoding on Windows cannot
    try:
        activity = Activity(shared_memory(activity_file))
    except FileNotFoundError:  # the supervisor has ended already, and Windows has deleted it
        return
    with suppress(OSError):  # Windows may refuse, and then deletes it later
        Path(activity_file).unlink()
    threading.Thread(target=_end_with, args=(int(supervisor), activity), daemon=True).start()
    own_the_generators()
    if has_user_code:
        _run_nested_work_here()
    if has_timeout:
        activity.watch_loading()
    worker = Worker(activity)
    with suppress(EOFError, pickle.UnpicklingError, BrokenPipeError):
        while True:
            parcel, request = pickle.load(tasks)
            activity.begin(DRAWING)
            answer: Reply | SimstudyError
            try:
                answer = worker.perform(_unpack(parcel), pickle.loads(request))
            except SimstudyError as error:
                answer = error
            except Exception:
                answer = RunError(f"A worker met an unexpected error.\n{traceback.format_exc()}")
            activity.begin(IDLE)
            sys.stdout.flush()
            pickle.dump(pickle.dumps(answer, pickle.HIGHEST_PROTOCOL), answers)
            answers.flush()


def _run_nested_work_here() -> None:
    """Also where a user's code names one of joblib's backends."""
    import joblib

    with joblib.parallel_config("sequential"):
        sequential = type(joblib.parallel.get_active_backend()[0])
    for name in "loky", "multiprocessing", "threading":
        joblib.register_parallel_backend(name, sequential)


def _end_with(supervisor: int, activity: Activity) -> None:
    with suppress(psutil.Error):
        process, last, since = psutil.Process(supervisor), activity.current, time.monotonic()
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.25)
            if activity.current != last or last[1] != IDLE:
                last, since = activity.current, time.monotonic()
            elif time.monotonic() - since > LONGEST_IDLE:
                break
    os._exit(1)
