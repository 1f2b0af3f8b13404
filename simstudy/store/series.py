"""The store. A series is one method's results on one stream of draws, in a folder of shards."""

import re
import shutil
import zlib
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from simstudy.core.arrays import Matrix
from simstudy.core.errors import InputError
from simstudy.store import format_1, parquet
from simstudy.store.files import write_atomically
from simstudy.store.shard import Shard, Traits, joined

SOURCES = "sources.json"
_SHARD = re.compile(r"(\d+)-(\d+)(?:-([0-9a-f]{8}))?\.parquet")  # format 1 has no checksum
_FOLDER = re.compile(r"([0-9a-f]{32})(?:-(\d+))?")


class Sources(BaseModel):
    """What a user's code was seen to depend on while a series was computed."""

    files: dict[str, str] = {}  # the digest of each file that it read
    modules: set[str] = set()  # the top-level modules that were loaded
    versions: dict[str, str] = {}  # of the installed distributions
    unrepeatable: set[str] = set()  # the outputs that differed between two calls on one draw


@dataclass(frozen=True, eq=False)
class ShardFile:
    path: Path
    rows: range
    traits: Traits
    columns: frozenset[str]


class Store:
    """A series that is computed again goes to a new folder: KEY, then KEY-2, KEY-3 and so on."""

    def __init__(self, folder: Path, format: int) -> None:
        self.root, self._format = folder / "store", format
        self._files: dict[str, list[ShardFile]] = {}
        self.damaged: set[str] = set()  # the series from which damaged files were removed

    def versions(self, key: str) -> list[str]:
        """Return the folders that hold this key, the newest first."""
        return [_folder_name(key, number) for number in sorted(self._versions[key], reverse=True)]

    def add_version(self, key: str, files: Iterable[ShardFile] = ()) -> str:
        self._versions[key].append(max(self._versions[key], default=0) + 1)
        series = self.versions(key)[0]
        (self.root / series).mkdir(parents=True)
        for file in files:
            shutil.copyfile(file.path, self.root / series / file.path.name)
        return series

    def files(self, series: str) -> list[ShardFile]:
        """Return a series' sound shards. This is for a run: it removes the damaged ones."""
        if series not in self._files:
            self._files[series] = []
            for rows, path in self._listing(series):
                try:
                    file = self._open(path, rows)
                    names = frozenset(file.schema_arrow.names)
                    self._files[series].append(
                        ShardFile(path, rows, parquet.traits_of(file), names)
                    )
                except InputError:
                    path.unlink()
                    self.damaged.add(series)
        return self._files[series]

    def covering(self, series: str, replications: int) -> list[ShardFile]:
        return _cover([(file.rows, file) for file in self.files(series)], replications)

    def missing(self, series: str, replications: int) -> list[range]:
        return gaps([file.rows for file in self.covering(series, replications)], replications)

    def absent(self, series: str, replications: int) -> list[range]:
        """Return the replications that no shard holds, not even one that runs past the end."""
        parts = _parts([(file.rows, file) for file in self.files(series)], replications)
        return gaps([rows for rows, _ in parts], replications)

    def write(self, series: str, shard: Shard) -> ShardFile:
        content, known = parquet.encode(shard), self.files(series)
        name = f"{shard.start:010}-{shard.stop:010}-{zlib.crc32(content):08x}.parquet"
        file = ShardFile(
            self.root / series / name, shard.rows, shard.traits, frozenset(shard.columns)
        )
        write_atomically(file.path, content)
        for earlier in [other for other in known if other.rows == file.rows]:
            known.remove(earlier)
            if earlier.path != file.path:
                earlier.path.unlink()
        known.append(file)
        return file

    def merge(self, series: str, parts: Sequence[ShardFile]) -> ShardFile:
        """Replace shards that follow each other with one."""
        whole = self.write(series, joined([self.read(part) for part in parts]))
        for part in parts:
            self.files(series).remove(part)
            part.path.unlink()
        return whole

    def read(self, file: ShardFile) -> Shard:
        return self._decode(file.path, file.rows, vectors=True)

    def shards(
        self, series: str, replications: int, only: Container[str] | None = None
    ) -> Iterator[Shard]:
        """Yield those that hold replications 0, 1, 2, …, with all their scores or `only` some."""
        found = _cover([(one[0], one) for one in self._listing(series)], replications)
        if gaps([rows for rows, _ in found], replications):
            raise _damage(f"{self.root / series} lacks some replications")
        return (self._decode(path, rows, False, only) for rows, path in found)

    def vectors(self, series: str, replications: int, name: str) -> Matrix | None:
        """Return a column of vectors for replications 0, 1, 2, …, or None if it is not all kept."""
        parts = _parts([(one[0], one) for one in self._listing(series)], replications)
        if gaps([rows for rows, _ in parts], replications):
            return None
        shard = joined(
            [self._decode(path, held, True, [name]).part(rows) for rows, (held, path) in parts]
        )
        return None if shard.traits.lacks_vectors else shard.columns.get(name)

    def sources(self, series: str) -> Sources | None:
        with suppress(OSError, ValueError):
            return Sources.model_validate_json((self.root / series / SOURCES).read_bytes())
        return None

    def save_sources(self, series: str, sources: Sources) -> None:
        write_atomically(self.root / series / SOURCES, sources.model_dump_json().encode())

    def contents(self, wanted: Callable[[str], bool]) -> dict[str, list[Path]]:
        """Return the files that simstudy wrote for each wanted series."""
        names = (name for key in list(self._versions) for name in self.versions(key))
        return {
            name: [*(path for _, path in self._listing(name)), *(self.root / name).glob(SOURCES)]
            for name in filter(wanted, names)
        }

    @cached_property
    def _versions(self) -> dict[str, list[int]]:
        versions = defaultdict(list)
        for path in self.root.glob("*"):
            if name := _FOLDER.fullmatch(path.name):
                versions[name[1]].append(int(name[2] or 1))
        return versions

    def _listing(self, series: str) -> list[tuple[range, Path]]:
        folder = self.root / series
        paths = sorted(folder.iterdir()) if folder.is_dir() else []
        names = ((_SHARD.fullmatch(path.name), path) for path in paths)
        return [(range(int(name[1]), int(name[2])), path) for name, path in names if name]

    def _open(self, path: Path, rows: range) -> Any:
        content = path.read_bytes()
        if self._format == 1 or path.stem.endswith(f"-{zlib.crc32(content):08x}"):
            with suppress(Exception):  # pyarrow has many ways to refuse a damaged file
                if (file := parquet.opened(content)).metadata.num_rows == len(rows):
                    return file
        raise _damage(f"{path} is damaged")

    def _decode(
        self, path: Path, rows: range, vectors: bool, only: Container[str] | None = None
    ) -> Shard:
        file = self._open(path, rows)
        if self._format > 1:
            return parquet.decode(file, rows, vectors, only)
        with suppress(Exception):
            return format_1.decode(file, rows)
        raise _damage(f"{path} is damaged")


def gaps(covered: Sequence[range], replications: int) -> list[range]:
    starts = [0, *(rows.stop for rows in covered)]
    stops = [*(rows.start for rows in covered), replications]
    return [range(start, stop) for start, stop in zip(starts, stops, strict=True) if start < stop]


def _cover(shards: Iterable[tuple[range, Any]], replications: int) -> list[Any]:
    """Choose shards that do not overlap. One that runs past the end is of no use: its sums do."""
    # Each entry is the longest cover that ends at its rows or before: (length, rows, shard, rest).
    best: list[tuple[int, range, Any, Any]] = [(0, range(0), None, None)]
    for rows, shard in sorted(shards, key=lambda one: (one[0].stop, one[0].start)):
        earlier = next(cover for cover in reversed(best) if cover[1].stop <= rows.start)
        if rows.stop <= replications and earlier[0] + len(rows) > best[-1][0]:
            best.append((earlier[0] + len(rows), rows, shard, earlier))
    chosen, cover = [], best[-1]
    while cover[3]:
        chosen.append(cover[2])
        cover = cover[3]
    return chosen[::-1]


def _parts(shards: Iterable[tuple[range, Any]], replications: int) -> list[tuple[range, Any]]:
    """Return the rows to take from each shard, so that none is taken twice."""
    parts, reached = [], 0
    for rows, shard in sorted(shards, key=lambda one: (one[0].start, -one[0].stop)):
        if part := range(max(reached, rows.start), min(rows.stop, replications)):
            parts.append((part, shard))
            reached = part.stop
    return parts


def _folder_name(key: str, version: int) -> str:
    return key if version == 1 else f"{key}-{version}"


def _damage(what: str) -> InputError:
    return InputError(f"{what}. Run the study again: it recomputes only what is lost.")
