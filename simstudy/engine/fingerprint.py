"""Digests of everything that a result depends on: options, data, and the code that will run.

Installed libraries count by name and version. Users' own code counts by its bytecode and by all
that it refers to, so that editing one function changes only the digests that reach it.
"""

import dis
import hashlib
import site
import sys
import sysconfig
import uuid
from dataclasses import Field, fields
from functools import cache, cached_property
from importlib import import_module
from importlib.util import resolve_name
from pathlib import Path, PurePath
from types import (
    BuiltinFunctionType,
    CellType,
    CodeType,
    FunctionType,
    MappingProxyType,
    ModuleType,
)
from typing import Any

import numpy as np

from simstudy.core.options import Options

PACKAGE = Path(__file__).resolve().parents[1]
NUMERIC = "core", "solvers", "theory", "measures", "dgp", "estimators", "engine/worker.py"
DATA_SUFFIXES = ".csv .tsv .xls .xlsx .dta .parquet .feather .npy .npz .mat .h5 .json .pkl"
# What Python and its libraries write into classes and modules for their own use.
BOOKKEEPING = frozenset(
    {"__dict__", "__weakref__", "__module__", "__doc__", "__firstlineno__", "__slotnames__"}
    | {"__annotations__", "__annotate_func__", "__annotations_cache__", "__dataclass_params__"}
    | {"_abc_impl", "__orig_bases__", "__parameters__", "__signature__", "__builtins__"}
    | {"__loader__", "__spec__", "__file__", "__cached__", "__path__", "__warningregistry__"}
)


class Fingerprints:
    """Digests objects, and notes the users' modules that it meets, which workers will need."""

    def __init__(self) -> None:
        self.own_modules: dict[str, ModuleType] = {}
        self.imported_late: dict[str, ModuleType] = {}  # from inside a function
        self._known: dict[int, tuple[object, str]] = {}
        self._visited: dict[int, tuple[object, int]] = {}

    def __call__(self, *things: object) -> str:
        return _digest(package_digest(), *map(self._of, things))[:32]

    def _of(self, thing: object) -> str:
        if id(thing) not in self._known:
            self._visited = {}
            try:
                digest = self._walk(thing)
            except Exception:  # what cannot be told apart from its earlier self is never reused
                digest = uuid.uuid4().hex
            self._known[id(thing)] = thing, digest
        return self._known[id(thing)][1]

    def _walk(self, thing: Any) -> str:
        kind = type(thing)
        if thing is None or thing is ... or kind in (bool, int, float, complex):
            return repr(thing)
        if kind is str or isinstance(thing, PurePath):
            return repr(thing) + _named_data(str(thing))
        if kind is bytes:
            return hashlib.sha256(thing).hexdigest()
        if kind is tuple:
            return _digest("tuple", *map(self._walk, thing))
        if kind in (set, frozenset):
            return _digest("set", *sorted(map(self._walk, sorted(thing, key=repr))))
        if kind is np.ndarray and not thing.dtype.hasobject:
            return _digest(str(thing.dtype), str(thing.shape), self._walk(thing.tobytes()))
        if isinstance(thing, Options):  # equal options are the same, whether or not they are shared
            options = [(f.name, getattr(thing, f.name)) for f in fields(thing) if f.compare]
            return self._walk((kind, *options))
        if id(thing) in self._visited:
            return f"@{self._visited[id(thing)][1]}"
        self._visited[id(thing)] = thing, len(self._visited)
        return _digest(kind.__name__, self._walk(self._contents(thing)))

    def _contents(self, thing: Any) -> object:
        if type(thing) is list:
            return tuple(thing)
        if type(thing) in (dict, MappingProxyType):
            return tuple(thing.items())
        if isinstance(thing, ModuleType):
            return _members(thing) if self._is_own(thing.__name__) else _release(thing.__name__)
        if isinstance(thing, type):
            if self._is_own(thing.__module__):
                return thing.__qualname__, thing.__bases__, _members(thing)
            return thing.__qualname__, _release(thing.__module__)
        if isinstance(thing, FunctionType):
            return self._function(thing)
        if isinstance(thing, CodeType):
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
        if (callable(thing) and hasattr(thing, "__wrapped__")) or isinstance(thing, classmethod):
            return thing.__wrapped__
        if isinstance(thing, np.ufunc) or thing is np.random.mtrand._rand:
            return getattr(thing, "__name__", "the global generator, seeded for each call")
        parts = thing.__reduce_ex__(4)
        if isinstance(parts, str):
            owner = thing.__module__ if isinstance(thing, BuiltinFunctionType) else None
            return parts, _release(owner or type(thing).__module__)
        return (*parts[:3], *(tuple(items or ()) for items in parts[3:5]))

    def _function(self, function: FunctionType) -> object:
        code, scope = function.__code__, function.__globals__
        home = scope.get("__name__", "__main__")
        if not self._is_own(home, scope):
            made_here = "<locals>" in code.co_qualname  # a decorator may hold a user's function
            return code.co_qualname, _release(home), function.__closure__ if made_here else None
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
        if file is None or _is_installed(file):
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


def _release(module: str) -> tuple[str, str]:
    library = sys.modules.get(module.partition(".")[0])
    return module, str(getattr(library, "__version__", ""))


def _named_data(text: str) -> str:
    """The contents of the data file that a piece of text names, if it names one."""
    try:
        if text.lower().endswith(tuple(DATA_SUFFIXES.split())):
            with Path(text).open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    except (OSError, ValueError):
        pass
    return ""


@cache
def _is_installed(file: str) -> bool:
    homes = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
    if (path := Path(file).resolve()).is_relative_to(PACKAGE.resolve() / "experiments"):
        return False  # a shipped study's module is not on the workers' path
    return any(path.is_relative_to(Path(home).resolve()) for home in [str(PACKAGE), *homes])


@cache
def package_digest() -> str:
    """NumPy counts too, since it does not promise the same random numbers in every version."""
    parts = [PACKAGE / part for part in NUMERIC]
    files = [file for part in parts for file in sorted(part.rglob("*.py")) or [part]]
    return _digest(np.__version__, *(file.read_text(encoding="utf-8") for file in files))


def _digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="backslashreplace")).hexdigest()
