"""What there is to choose from."""

from dataclasses import dataclass
from pathlib import Path

from simstudy.config.keys import GROUPS
from simstudy.config.library import Library, studies
from simstudy.config.yaml_file import opening_comments, read_yaml
from simstudy.core.errors import InputError


@dataclass(frozen=True)
class Catalogue:
    studies: dict[str, str]  # each with its aim
    groups: dict[str, dict[str, str]]  # each option with the comment that opens its file


def catalogue() -> Catalogue:
    """The shipped studies and options, and those in the current folder."""
    library = Library(Path())
    return Catalogue(
        {name: _aim(file) for name, file in studies().items()},
        {
            group: {name: _summary(file) for name, file in sorted(library.options(group).items())}
            for group in GROUPS
        },
    )


def _aim(file: Path) -> str:
    try:
        return " ".join(str(read_yaml(file).get("aim") or "").split())
    except InputError as error:
        return f"(unreadable) {error}"


def _summary(file: Path) -> str:
    return next((line for line in opening_comments(file) if not line.startswith("@")), "")
