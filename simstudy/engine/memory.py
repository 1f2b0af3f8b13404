"""The memory that this process may use: the machine's, a container's or a Slurm job's."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil


def memory_limit(root: Path = Path("/")) -> float:
    """Return the bytes that this process and its workers may hold."""
    return float(min(psutil.virtual_memory().total, *_limits(root), float("inf")))


def free_memory(root: Path = Path("/")) -> float:
    """Return the bytes that further workers may take."""
    left = memory_limit(root) - psutil.Process().memory_info().rss
    return float(min(psutil.virtual_memory().available, left))


def _limits(root: Path) -> Iterator[int]:
    per_node, per_cpu, cpus = (
        int(text) if (text := os.environ.get(f"SLURM_{name}", "")).isdigit() else 0
        for name in ("MEM_PER_NODE", "MEM_PER_CPU", "CPUS_ON_NODE")
    )
    if megabytes := per_node or per_cpu * cpus:
        yield megabytes * 2**20
    groups = []
    with suppress(OSError):
        groups = (root / "proc/self/cgroup").read_text(encoding="utf-8").splitlines()
    for line in groups:
        _, controllers, group = line.split(":", 2)
        name = "memory.limit_in_bytes" if controllers else "memory.max"  # cgroups version 1, or 2
        for folder in Path(group.lstrip("/"), name).parents:  # a parent's limit binds too
            with suppress(OSError, ValueError):
                yield int((root / "sys/fs/cgroup" / controllers / folder / name).read_text())
