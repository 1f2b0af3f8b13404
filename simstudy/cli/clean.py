"""`simstudy clean`: the stored fits that the latest run does not use."""

import argparse
from contextlib import suppress
from pathlib import Path

from simstudy.core.shell import command_line


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="a folder of results")
    parser.add_argument("--yes", action="store_true", help="remove them (default: only list them)")
    parser.epilog = """examples:
  simstudy clean results/default
  simstudy clean results/default --yes

Earlier runs keep their summaries, but lose the replications that only they used."""


def execute(arguments: argparse.Namespace) -> int:
    from simstudy.store.folder import claimed
    from simstudy.store.manifest import read_manifest
    from simstudy.store.runs import LATEST, labels_of_series, unused_series

    folder = arguments.folder.expanduser()
    read_manifest(folder / LATEST)  # refuses a wrong folder before anything is written there
    with claimed(folder, "run"):
        unused, labels, total = unused_series(folder), labels_of_series(folder), 0
        for series, paths in unused.items():
            size = sum(path.stat().st_size for path in paths)
            total += size
            print(
                f"store/{series}  {size / 1e6:8.2f} MB  {labels.get(series, 'of no finished run')}"
            )
            if arguments.yes:
                for path in paths:
                    path.unlink()
                with suppress(OSError):  # it holds someone else's file, which stays
                    (folder / "store" / series).rmdir()
    if not unused:
        print("The latest run uses all that is stored.")
    elif arguments.yes:
        print(f"Removed {len(unused):,} series, {total / 1e6:,.2f} MB.")
    else:
        print(f"The latest run does not use these {total / 1e6:,.2f} MB. To remove them:")
        print(f"  {command_line('clean', arguments.folder, '--yes')}")
    return 0
