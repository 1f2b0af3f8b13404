"""Digests of the options and the code that a result depends on.

Users' own code counts by its bytecode and by all that it refers to, so that editing one function
changes only the digests that reach it. What only running it can show, such as the files that it
reads and the libraries that it loads, is recorded with the results: see `reuse`.
"""

import copyreg
import dis
import hashlib
import random
import sys
from dataclasses import Field, dataclass, field, fields
from functools import cache, cached_property
from importlib import import_module
from importlib.util import resolve_name
from pathlib import PurePath
from types import (
    CellType,
    CodeType,
    FunctionType,
    MappingProxyType,
    ModuleType,
)
from typing import Any

import numpy as np

from simstudy.core.options import Options
from simstudy.engine.file_reads import PACKAGE, function_name, is_installed

NUMERIC = (
    *("core", "solvers", "theory", "dgp", "estimators", "engine/fitting.py"),
    *("engine/recording.py", "measures/scores.py", "measures/settings.py"),
)
# What Python and its libraries write into classes and modules for their own use.
BOOKKEEPING = frozenset(
    {"__dict__", "__weakref__", "__module__", "__doc__", "__firstlineno__", "__slotnames__"}
    | {"__annotations__", "__annotate_func__", "__annotations_cache__", "__dataclass_params__"}
    | {"_abc_impl", "__orig_bases__", "__parameters__", "__signature__", "__builtins__"}
    | {"__loader__", "__spec__", "__file__", "__cached__", "__path__", "__warningregistry__"}
)


@dataclass
class Fingerprint:
    digest: str = ""
    has_user_code: bool = False  # a function, class or object that is not simstudy's
    functions: set[str] = field(default_factory=set)  # the users' functions that it reaches


class Fingerprints:
    """Digests objects, and notes the users' modules that it meets, which workers will need."""

    def __init__(self) -> None:
        self.own_modules: dict[str, ModuleType] = {}
        self.imported_late: dict[str, ModuleType] = {}  # from inside a function
        self.functions: set[str] = set()  # all that any fingerprint reaches
        self._known: dict[int, tuple[object, Fingerprint]] = {}
        self._visited: dict[int, tuple[object, int]] = {}
        self._found = Fingerprint()

    def __call__(self, thing: object) -> Fingerprint:
        if id(thing) not in self._known:
            self._visited, self._found = {}, Fingerprint()
            self._found.digest = digest(self._walk(thing))
            self._known[id(thing)] = thing, self._found
            self.functions |= self._found.functions
        return self._known[id(thing)][1]

    def _walk(self, thing: Any) -> str:
        kind = type(thing)
        if thing is None or thing is ... or kind in (bool, int, float, complex):
            return repr(thing)
        if kind is str or isinstance(thing, PurePath):
            return repr(thing)
        if kind is bytes:
            return hashlib.sha256(thing).hexdigest()
        if kind is tuple:
            return digest("tuple", *map(self._walk, thing))
        if kind in (set, frozenset):
            return digest("set", *sorted(map(self._walk, sorted(thing, key=repr))))
        if kind is np.ndarray and not thing.dtype.hasobject:
            return digest(str(thing.dtype), str(thing.shape), self._walk(thing.tobytes()))
        if isinstance(thing, Options):  # equal options are the same, whether or not they are shared
            options = [(f.name, getattr(thing, f.name)) for f in fields(thing) if f.compare]
            return self._walk((kind, *options))
        if id(thing) in self._visited:
            return f"@{self._visited[id(thing)][1]}"
        self._visited[id(thing)] = thing, len(self._visited)
        try:
            return digest(kind.__name__, self._walk(self._contents(thing)))
        except Exception:  # a lock, say: whether it matters is left to the spot check
            return kind.__name__

    def _contents(self, thing: Any) -> object:
        if type(thing) is list:
            return tuple(thing)
        if type(thing) in (dict, MappingProxyType):
            return tuple(thing.items())
        home = thing.__module__ if isinstance(thing, type) else ""
        self._found.has_user_code |= not home.startswith("simstudy.")
        if isinstance(thing, ModuleType):
            return _members(thing) if self._is_own(thing.__name__) else thing.__name__
        if isinstance(thing, type):
            if self._is_own(home):
                return thing.__qualname__, thing.__bases__, _members(thing)
            return thing.__qualname__, home
        if isinstance(thing, FunctionType):
            return self._function(thing)
        if isinstance(thing, CodeType):
            self._found.functions.add(function_name(thing))
            counts = thing.co_argcount, thing.co_kwonlyargcount, thing.co_flags
            names = thing.co_names, thing.co_varnames
            return thing.co_code, thing.co_exceptiontable, thing.co_consts, names, counts
        if isinstance(thing, CellType):
            return thing.cell_contents
        if isinstance(thing, property):
            return thing.fget, thing.fset
        if isinstance(thing, cached_property):
            return thing.func
        if isinstance(thing, Field):
            return thing.name, thing.compare
        if hasattr(type(thing), "__numba__"):  # its compiled state says nothing of what it does
            return thing.py_func
        if isinstance(thing, classmethod | staticmethod):
            return thing.__func__
        if thing is np.random.mtrand._rand or thing is random.random.__self__:  # type: ignore[attr-defined]
            return "the global generator, seeded for each call"
        reduce = copyreg.dispatch_table.get(type(thing))
        parts: Any = reduce(thing) if reduce else thing.__reduce_ex__(4)
        if isinstance(parts, str):  # known by its name, as a cached function is
            return parts, getattr(thing, "__module__", None), getattr(thing, "__wrapped__", None)
        return (*parts[:3], *(tuple(items or ()) for items in parts[3:5]))

    def _function(self, function: FunctionType) -> object:
        code, scope = function.__code__, function.__globals__
        home = scope.get("__name__", "__main__")
        if not self._is_own(home, scope):
            made_here = "<locals>" in code.co_qualname  # a decorator may hold a user's function
            return code.co_qualname, home, function.__closure__ if made_here else None
        used: dict[str, object] = {}
        for step, earlier in _instructions(code):
            if step.opname in ("LOAD_GLOBAL", "LOAD_NAME") and step.argval in scope:
                used[step.argval] = scope[step.argval]
            elif step.opname == "IMPORT_NAME":
                name = resolve_name("." * earlier[-2] + step.argval, scope.get("__package__"))
                used[f"import {name}"] = self._import(name, earlier[-1] or ())
        defaults = function.__defaults__, function.__kwdefaults__
        return code, defaults, function.__closure__, tuple(used.items()), _members(function)

    def _import(self, name: str, names: tuple[str, ...]) -> ModuleType | None:
        try:
            __import__(name, fromlist=names)
        except ImportError:
            return None
        if self._is_own(name):
            root = name.partition(".")[0]
            self.imported_late |= {name: import_module(name), root: import_module(root)}
            self._is_own(root)
        return import_module(name)

    def _is_own(self, name: str, scope: dict[str, Any] | None = None) -> bool:
        module = sys.modules.get(name)
        if name == "__main__" or module is None:
            return True
        scope = scope or vars(module)
        file = scope.get("__file__") or next(iter(scope.get("__path__", ())), None)
        if file is None or is_installed(file):
            return False
        self.own_modules[name] = module
        return True


def _instructions(code: CodeType) -> list[tuple[dis.Instruction, list[Any]]]:
    """Each instruction, nested functions included, with the arguments of the two before it."""
    steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    found = [(step, [s.argval for s in steps[max(i - 2, 0) : i]]) for i, step in enumerate(steps)]
    nested = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    return found + [pair for inner in nested for pair in _instructions(inner)]


def _members(owner: object) -> tuple[tuple[str, object], ...]:
    return tuple(item for item in vars(owner).items() if item[0] not in BOOKKEEPING)


@cache
def package_digest() -> str:
    """NumPy counts too, since it does not promise the same random numbers in every version."""
    parts = [PACKAGE / part for part in NUMERIC]
    files = [file for part in parts for file in sorted(part.rglob("*.py")) or [part]]
    return digest(np.__version__, *(file.read_text(encoding="utf-8") for file in files))


def digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="backslashreplace")).hexdigest()[:32]
