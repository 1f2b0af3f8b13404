"""The conditions under which every fit runs, whatever the process was doing before."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import lru_cache
from importlib import import_module
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from simstudy.dgp.base import DGP
from simstudy.dgp.normal_means import NormalMeans

# They are about the age of the code, and say nothing of a fit.
HARMLESS = DeprecationWarning, PendingDeprecationWarning, FutureWarning, ResourceWarning


class WarningLog:
    """Holds the first warning of each call, or raises it."""

    def __init__(self, raises: bool) -> None:
        self._action: Any = "error" if raises else "always"
        self._first: Warning | None = None
        self._filters: list[Any] = []
        self._show = self._note  # one object, so that it can be recognised

    def install(self) -> None:
        warnings.resetwarnings()
        warnings.simplefilter(self._action)
        for category in HARMLESS:
            warnings.simplefilter("ignore", category)
        warnings.showwarning, self._filters = self._show, list(warnings.filters)

    def take(self) -> Warning | None:
        """Return the last call's warning, and undo whatever the call did to their handling."""
        if warnings.filters != self._filters or warnings.showwarning is not self._show:
            self.install()
        first, self._first = self._first, None
        return first

    def _note(self, message: Any, *_: object, **__: object) -> None:
        self._first = self._first or message


@contextmanager
def fitting_conditions(dgp: DGP, log: WarningLog, has_user_code: bool) -> Iterator[None]:
    with ExitStack() as stack:
        if has_user_code:
            import joblib

            # Further processes or threads would escape the seeds, and the cores are in use.
            stack.enter_context(joblib.parallel_config("sequential"))
        stack.enter_context(one_thread(dgp))
        stack.enter_context(warnings.catch_warnings())
        stack.enter_context(float_warnings())
        log.install()
        yield


def float_warnings() -> np.errstate:
    return np.errstate(all="warn", under="ignore")


def one_thread(dgp: DGP) -> AbstractContextManager[Any]:
    """The number of BLAS threads changes the last digits of a product."""
    if not isinstance(dgp, NormalMeans):
        import_module("scipy.linalg")  # it has a BLAS of its own, which must be loaded to be held
    limit: AbstractContextManager[Any] = _controller(len(sys.modules)).limit(limits=1)
    return limit


@lru_cache(maxsize=1)
def _controller(modules_loaded: int) -> Any:
    return ThreadpoolController()
