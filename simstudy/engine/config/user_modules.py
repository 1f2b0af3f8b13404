"""Finding what a `_target_` names, in simstudy, in a library or in a module beside the study."""

import importlib
import pkgutil
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.machinery import PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

from simstudy.core.errors import OptionError, suggest

_imported: dict[str, ModuleType] = {}  # from beside the last study that had modules


class Importer:
    """Reads a folder's modules afresh, once for each load of a study."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.used = False
        self._found: dict[str, Any] = {}

    def find(self, name: str, key: str) -> Any:
        if name not in self._found:
            self._found[name] = self._find(name, key)
        return self._found[name]

    def _find(self, name: str, key: str) -> Any:
        parts = name.split(".")
        if len(parts) < 2 or not all(part.isidentifier() for part in parts) or parts[-1] == "py":
            raise OptionError(key, f"is {name!r}, but should be module.function or module.Class.")
        try:
            if parts[0] == "simstudy":
                return pkgutil.resolve_name(name)
            with self._own_modules(parts[0], key):
                return self._walk(parts)
        except OptionError as error:
            if error.key == key:
                raise
            raise OptionError(key, f"cannot be loaded: {blame(error, self.folder)}") from None
        except (Exception, SystemExit) as error:
            raise OptionError(key, f"is {name}, {self._explain(error, parts)}") from None

    def _walk(self, parts: list[str]) -> Any:
        """Unlike `pkgutil.resolve_name`, this lets a submodule's failed import be seen."""
        found = importlib.import_module(parts[0])
        for depth, part in enumerate(parts[1:], 2):
            if not hasattr(found, part) and hasattr(found, "__path__") and depth < len(parts):
                importlib.import_module(".".join(parts[:depth]))
            found = getattr(found, part)
        return found

    def _explain(self, error: BaseException, parts: list[str]) -> str:
        if not _frames_in(error, self.folder):
            if isinstance(error, ModuleNotFoundError) and error.name == parts[0]:
                beside = [file.stem for file in self.folder.glob("*.py")]
                hint = suggest(parts[0], beside) if beside else "Put it there, or install it."
                return f"but {parts[0]}.py is not in {self.folder}, nor installed. {hint}"
            if isinstance(error, AttributeError) and error.name in parts:
                names = [name for name in dir(error.obj) if not name.startswith("_")]
                return f"but there is no {error.name} there. {suggest(error.name, names)}"
        return f"which cannot be loaded: {blame(error, self.folder)}"

    @contextmanager
    def _own_modules(self, root: str, key: str) -> Iterator[None]:
        importlib.invalidate_caches()
        if not self.used:
            _forget()
        spec = PathFinder.find_spec(root, [str(self.folder)])
        if spec is None:
            yield
            return
        if spec.origin and root in sys.modules and root not in _imported:
            if not self._owns(root, sys.modules[root]):
                raise OptionError(
                    key, f"names {spec.origin}, but Python has a {root} already: rename it."
                )
            if not spec.submodule_search_locations:
                del sys.modules[root]
        before, writing = set(sys.modules), sys.dont_write_bytecode
        sys.path.insert(0, str(self.folder))
        sys.dont_write_bytecode = True  # a cached module misses an edit made within the second
        try:
            yield
        finally:
            sys.dont_write_bytecode = writing
            sys.path.remove(str(self.folder))
            new = {name: sys.modules[name] for name in set(sys.modules) - before}
            _imported.update({name: new[name] for name in new if self._owns(name, new[name])})
            self.used = True

    def _owns(self, name: str, module: ModuleType) -> bool:
        """Whether it was found through the folder, not in an environment that lies below it."""
        root = name.partition(".")[0]
        places = [getattr(module, "__file__", None), *vars(module).get("__path__", ())]
        return root != "simstudy" and any(
            path == self.folder / f"{root}.py" or path.is_relative_to(self.folder / root)
            for path in (Path(place).absolute() for place in places if place)
        )


def _forget() -> None:
    for name, module in _imported.items():
        if sys.modules.get(name) is module:
            del sys.modules[name]
    _imported.clear()


def blame(error: BaseException, folder: Path) -> str:
    """An error in a user's code, with its file and line."""
    kind = type(error).__name__
    if isinstance(error, SyntaxError):
        return f"{error.filename}, line {error.lineno}: {kind}: {error.msg}"
    frames = _frames_in(error, folder)
    place = f"{frames[-1].filename}, line {frames[-1].lineno}: " if frames else ""
    return f"{place}{kind}: {error}"


def _frames_in(error: BaseException, folder: Path) -> list[traceback.FrameSummary]:
    libraries = [Path(__file__).parents[2], Path(sys.prefix), Path(sys.base_prefix)]
    libraries = [library for library in libraries if not folder.is_relative_to(library)]
    return [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if Path(frame.filename).is_relative_to(folder)
        and not any(map(Path(frame.filename).is_relative_to, libraries))
    ]
