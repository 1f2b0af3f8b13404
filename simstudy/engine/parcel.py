"""Carrying work to another process, which may share no disk with this one."""

import os
import pickle
import signal
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from types import ModuleType

import cloudpickle
import psutil

from simstudy.core.errors import InputError, RunError
from simstudy.engine.fingerprint import package_digest
from simstudy.engine.worker import Bench, Outcome, Work

# Warning filters, global generators and BLAS threads belong to the process, so the threads of a
# dask worker take turns.
_TURN = threading.Lock()


@dataclass(frozen=True)
class Packer:
    """Users' own modules travel with the work, as they were when it was fingerprinted."""

    own_modules: dict[str, ModuleType]
    imported_late: dict[str, ModuleType]

    def pack(self, work: Work) -> bytes:
        registered = cloudpickle.list_registry_pickle_by_value()
        modules = [module for name, module in self.own_modules.items() if name not in registered]
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
        try:
            return bytes(cloudpickle.dumps((package_digest(), work, self.imported_late)))
        except Exception as error:
            raise InputError(
                f"Your own code cannot be sent to the workers ({error}). Create that object inside"
                " your function, or run with --jobs 1."
            ) from None
        finally:
            for module in modules:
                cloudpickle.unregister_pickle_by_value(module)


def perform(
    index: int, parcel: bytes, start: int, stop: int, seconds: float
) -> tuple[int, Outcome]:
    with _TURN:
        return index, _unpack(parcel).run(start, stop, seconds)


@lru_cache(maxsize=1)
def _unpack(parcel: bytes) -> Bench:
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
    return Bench(work)


def follow(parent: int) -> None:
    """Make this worker end when its parent does, and leave Ctrl-C to the parent."""

    def watch() -> None:
        with suppress(psutil.Error):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.25)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
