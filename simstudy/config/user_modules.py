"""Finding what a `_target_` names, in simstudy, in a library or in a module beside the study."""

import importlib
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from simstudy.core.errors import OptionError, suggest
from simstudy.core.user_code import without_bytecode

_used_folders: set[Path] = set()  # whose modules an earlier load left in sys.modules


class Importer:
    """Reads the modules of some folders afresh, once for each load of a study."""

    def __init__(self, *folders: Path) -> None:
        self.folders = list(dict.fromkeys(folder.resolve() for folder in folders))
        self.used: list[Path] = []  # the folders that had a module asked for
        self._found: dict[str, Any] = {}

    @property
    def home(self) -> Path | None:
        """The first of the folders that had a module asked for."""
        return next((folder for folder in self.folders if folder in self.used), None)

    def find(self, name: str, key: str) -> Any:
        if name not in self._found:
            self._found[name] = self._find(name, key)
        return self._found[name]

    def _find(self, name: str, key: str) -> Any:
        parts = name.split(".")
        if len(parts) < 2 or not all(part.isidentifier() for part in parts) or parts[-1] == "py":
            raise OptionError(key, f"is {name!r}, but should be module.function or module.Class.")
        with self._on_path(parts[0], key):
            try:
                return _resolve(parts)
            except (Exception, SystemExit) as error:
                raise OptionError(key, f"is {name}, {self._explain(error, parts)}") from None

    def _explain(self, error: BaseException, parts: list[str]) -> str:
        if not self._own_frames(error):
            if isinstance(error, ModuleNotFoundError) and error.name == parts[0]:
                beside = [file.stem for folder in self.folders for file in folder.glob("*.py")]
                hint = suggest(parts[0], beside) if beside else "Put it there, or install it."
                return f"but {parts[0]}.py is not beside the study, nor installed. {hint}"
            if isinstance(error, AttributeError) and error.name in parts:
                names = [name for name in dir(error.obj) if not name.startswith("_")]
                return f"but there is no {error.name} there. {suggest(error.name, names)}"
        return f"which cannot be loaded: {self.blame(error)}"

    def blame(self, error: BaseException) -> str:
        """Describe an error in a user's code, with its file and line."""
        kind = type(error).__name__
        if isinstance(error, SyntaxError):
            return f"{error.filename}, line {error.lineno}: {kind}: {error.msg}"
        frames = self._own_frames(error)
        place = f"{frames[-1].filename}, line {frames[-1].lineno}: " if frames else ""
        return f"{place}{kind}: {error}"

    def _own_frames(self, error: BaseException) -> list[traceback.FrameSummary]:
        """A folder may also hold simstudy, or the environment that it is installed in."""
        libraries = [Path(__file__).parents[1], Path(sys.prefix), Path(sys.base_prefix)]
        return [
            frame
            for frame in traceback.extract_tb(error.__traceback__)
            if (file := Path(frame.filename)).parent in self.used
            or (
                any(map(file.is_relative_to, self.used))
                and not any(map(file.is_relative_to, libraries))
            )
        ]

    @contextmanager
    def _on_path(self, root: str, key: str) -> Iterator[None]:
        if root == "simstudy":
            yield
            return
        importlib.invalidate_caches()
        while _used_folders and not self.used:
            _forget(_used_folders.pop())
        specs = {folder: PathFinder.find_spec(root, [str(folder)]) for folder in self.folders}
        folder, spec = next(((f, spec) for f, spec in specs.items() if spec), (Path(), None))
        if spec is None:
            yield
            return
        if folder not in self.used:
            _forget(folder)
            _used_folders.add(folder)
            self.used.append(folder)
        taken = root in sys.stdlib_module_names or root in sys.modules
        if spec.origin and taken and not _comes_from(folder, root):
            raise OptionError(key, f"is in {spec.origin}, but Python has a {root} too: rename it.")
        sys.path.insert(0, str(folder))
        try:
            with without_bytecode():
                yield
        finally:
            sys.path.remove(str(folder))


def _resolve(parts: list[str]) -> Any:
    # `pkgutil.resolve_name` would report a submodule that fails as one that is missing.
    found = importlib.import_module(parts[0])
    for part in parts[1:]:
        is_package = hasattr(found, "__path__")
        if is_package and not hasattr(found, part) and find_spec(f"{found.__name__}.{part}"):
            importlib.import_module(f"{found.__name__}.{part}")
        found = getattr(found, part)
    return found


def _comes_from(folder: Path, root: str) -> bool:
    """Say whether this module was found in the folder, and not in an environment below it."""
    spec = getattr(sys.modules.get(root), "__spec__", None)
    places = [*(spec.submodule_search_locations or [spec.origin])] if spec else []
    return any(place and Path(place).absolute().parent == folder for place in places)


def _forget(folder: Path) -> None:
    names = {path.name.removesuffix(".py") for path in folder.glob("*")} - {"simstudy", "__main__"}
    roots = {name for name in names if _comes_from(folder, name)}
    for name in [name for name in sys.modules if name.partition(".")[0] in roots]:
        del sys.modules[name]
