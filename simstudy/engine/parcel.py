"""Carrying work to another process, which may share no disk with this one."""

import pickle
import sys
import threading
from dataclasses import dataclass
from functools import lru_cache
from types import ModuleType
from typing import Any

import cloudpickle

from simstudy.core.errors import InputError, RunError
from simstudy.engine.fingerprint import package_digest
from simstudy.engine.worker import Bench, Work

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


class Courier:
    """Turns a task's parcel or outcome into a message, and back. This one sends it as it is."""

    def send(self, index: int, contents: Any) -> Any:
        return contents

    def receive(self, message: Any) -> Any:
        return message


def perform(
    courier: Courier, index: int, message: Any, rows: range, seconds: float
) -> tuple[int, Any]:
    with _TURN:
        outcome = _unpack(courier.receive(message)).run(rows.start, rows.stop, seconds)
    return index, courier.send(index, outcome)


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
