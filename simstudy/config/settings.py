"""One entry of a file, an override or a keyword, as the single settings that it stands for."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import MISSING, dataclass, fields
from pathlib import Path
from reprlib import repr as short_repr
from typing import Any

from simstudy.config.keys import (
    TARGET,
    Key,
    dotted,
    group_of,
    holds_object,
    is_labelled,
    split,
)
from simstudy.config.tree import ABSENT, SCALARS
from simstudy.core.errors import OptionError
from simstudy.core.options import Options

SELECTION = ("estimator",)
DATA_PATH = ("dgp", "x", "path")


@dataclass(frozen=True)
class Source:
    """A file, or the command line. Higher ranks override lower ones."""

    rank: int
    folder: Path = Path()
    is_file: bool = False


@dataclass(frozen=True, eq=False)
class Setting:
    key: Key
    value: Any  # ABSENT deletes the key
    rank: int
    adds: bool = False  # +estimator=… extends the selection
    is_swept: bool = False

    @property
    def replaces(self) -> Key | None:
        """The place that this fills anew, with a group's option, a `_target_` or an object."""
        if self.value is ABSENT:
            return None
        place = self.key[:-1] if self.key[-1] == TARGET else self.key
        return place if holds_object(place) else None

    @property
    def names_option(self) -> bool:
        return self.replaces == self.key and isinstance(self.value, str)

    def removes(self, key: Key) -> bool:
        """Whether this deletes the key, or leaves out the estimator that has it."""
        if self.key == SELECTION and not self.adds:
            return key[0] == "estimator" and len(key) > 1 and key[1] not in self.value
        return self.value is ABSENT and key[: len(self.key)] == self.key

    def is_inside(self, place: Key) -> bool:
        return self.key[: len(place)] == place


def expand(key: Key, value: Any, source: Source, adds: bool = False) -> Iterator[Setting]:
    """A mapping sets each of its keys and leaves the others. A list of estimators is exact."""
    if key == SELECTION and not isinstance(value, dict):
        members = labelled(key, value)
        yield Setting(key, list(members), source.rank, adds)
        for label, member in members.items():
            if member is not None:
                yield from expand((*key, label), member, source)
    elif key == ("metrics",) and not isinstance(value, dict) and value not in (None, ABSENT):
        yield from expand(key, labelled(key, value), source)
    elif isinstance(value, dict) and (value or len(key) == 1 or holds_object(key)):
        if TARGET in value and key in (SELECTION, ("metrics",)):
            raise OptionError(dotted((*key, TARGET)), f"needs a label: {key[0]}.LABEL.{TARGET}.")
        for name, entry in value.items():
            yield from expand(_child(key, name, entry), entry, source)
    elif holds_object(key) and (value is None or isinstance(value, list | int | float)):
        fix = "To sweep it, put it under grid." if isinstance(value, list) else ""
        wanted = "be a name, or have" if group_of(key) else "have"
        problem = f"is {short_repr(value)}, but should {wanted} a {TARGET}. {fix}"
        raise OptionError(dotted(key), problem.strip())
    else:
        yield Setting(key, located(key, value, source), source.rank)


def located(key: Key, value: Any, source: Source) -> Any:
    """A data file is found from the file that names it."""
    if key == DATA_PATH and isinstance(value, str) and not value.startswith("${"):
        return value if value.startswith("~") else str(source.folder / value)
    return value


def _child(key: Key, name: Any, entry: Any) -> Key:
    if len(key) > 1 and not holds_object(key):
        return (*key, name)  # inside an option of a user's own function
    is_label = is_labelled((*key, name)) and not isinstance(entry, (*SCALARS, list))
    return (*key, str(name)) if is_label else (*key, *split(name))


def labelled(key: Key, value: Any) -> dict[str, Any]:
    """Names, objects and {label: …} entries, by label. A bare name has the value None."""
    if value is None or value is ABSENT:
        return {}
    if isinstance(value, str):
        value = [name.strip() for name in value.split(",")]
    items = value if isinstance(value, list) else [value]
    kinds = Counter(name_of(item) for item in items)
    members: dict[str, Any] = {}
    entries: dict[Any, Any]
    for item in items:
        if isinstance(item, dict) and TARGET in item:
            entries = {str(item[TARGET]).rpartition(".")[2]: item}
        elif isinstance(item, dict | str):
            entries = item if isinstance(item, dict) else {item: None}
        elif isinstance(item, (*SCALARS, list)):
            raise OptionError(dotted(key), f"holds {short_repr(item)}, which is not a name.")
        else:
            label = name_of(item) if kinds[name_of(item)] == 1 else description(item)
            entries = {f"{label}_{len(members) + 1}" if label in members else label: item}
        for label, member in entries.items():
            if str(label) in members:
                raise OptionError(dotted(key), f"lists {label} twice: give each its own label.")
            members[str(label)] = member
    return members


def name_of(thing: Any) -> str:
    thing = getattr(thing, "func", thing)
    return str(getattr(thing, "__name__", type(thing).__name__)).strip("<>")


def description(thing: Any) -> str:
    """An object's name, with the options that are not its defaults."""
    if isinstance(thing, Options):
        options = {
            field.name: getattr(thing, field.name)
            for field in fields(thing)
            if field.init and getattr(thing, field.name) != _default(field)
        }
    elif hasattr(thing, "get_params"):
        return " ".join(repr(thing).split())
    else:
        options = getattr(thing, "keywords", {})
    listed = ", ".join(
        f"{name}={description(value) if isinstance(value, Options) else short_repr(value)}"
        for name, value in options.items()
    )
    return f"{name_of(thing)}({listed})" if listed else name_of(thing)


def _default(field: Any) -> Any:
    return field.default if field.default_factory is MISSING else field.default_factory()
