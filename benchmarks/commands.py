"""Whole programs, timed from outside: start-up, work and writing the results."""

import os
import shlex
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from time import perf_counter, sleep

import pandas as pd
import psutil

from benchmarks.settings import BenchmarkError

SIMSTUDY = (sys.executable, "-m", "simstudy")
SAMPLING_SECONDS = 0.02


@dataclass(frozen=True)
class Finished:
    seconds: float
    peak_bytes: int  # zero unless watched: watching takes processor time


@dataclass(frozen=True)
class Simulated(Finished):
    wmse: pd.DataFrame  # swept keys..., estimator, value, mcse, replications


def run(
    command: Sequence[object],
    folder: str,
    environment: Mapping[str, str] | None = None,
    watch_memory: bool = False,
) -> Finished:
    words, peak = list(map(str, command)), 0
    with TemporaryFile("w+", errors="replace") as log:
        start = perf_counter()
        with subprocess.Popen(
            words, cwd=folder, env={**os.environ, **(environment or {})}, stdout=log, stderr=log
        ) as process:
            while watch_memory and process.poll() is None:
                peak = max(peak, _tree_bytes(process.pid))
                sleep(SAMPLING_SECONDS)
            process.wait()
        seconds = perf_counter() - start
        if process.returncode:
            log.seek(0)
            ending = f"exited with {process.returncode}:\n\n```\n{log.read()[-2000:].strip()}\n```"
            raise BenchmarkError(f"`{shlex.join(words)}` {ending}")
    return Finished(seconds, peak)


def simstudy(
    *arguments: str, environment: Mapping[str, str] | None = None, watch_memory: bool = False
) -> Finished:
    """Any command, in an empty folder."""
    with TemporaryDirectory() as folder:
        return run([*SIMSTUDY, *arguments], folder, environment, watch_memory)


def our_study(
    overrides: Sequence[str],
    replications: int,
    jobs: int,
    seed: int = 1,
    watch_memory: bool = False,
) -> Simulated:
    """`simstudy run` into an empty folder, so that nothing stored is reused."""
    with TemporaryDirectory() as folder:
        out = Path(folder, "out")
        sizes = f"replications={replications}", f"seed={seed}", "plot=false"
        command = [*SIMSTUDY, "run", *overrides, *sizes, "--jobs", jobs, "--out", out]
        finished = run(command, folder, watch_memory=watch_memory)
        wmse = pd.read_csv(out / "summary.csv").query("metric == 'wmse'")
    return Simulated(finished.seconds, finished.peak_bytes, wmse)


def peer_study(command: Sequence[object], replications: int, seed: int) -> Simulated:
    """The script's last arguments are these two numbers. It writes wmse.csv where it runs."""
    with TemporaryDirectory() as folder:
        seconds = run([*command, replications, seed], folder).seconds
        wmse = pd.read_csv(Path(folder, "wmse.csv")).assign(replications=replications)
    return Simulated(seconds, 0, wmse)


def scaled_peer_study(
    command: Sequence[object], counts: tuple[int, int], wanted: int, seed: int
) -> Simulated:
    """The time for `wanted` replications, on the line through two smaller runs.

    Whatever does not grow with the replications, such as start-up, is thus counted once.
    """
    few, more = counts
    short, long = (peer_study(command, count, seed) for count in counts)
    each = max(long.seconds - short.seconds, 0) / (more - few)
    return Simulated(long.seconds + each * (wanted - more), 0, long.wmse)


def _tree_bytes(pid: int) -> int:
    total = 0
    with suppress(psutil.NoSuchProcess):
        root = psutil.Process(pid)
        for process in [root, *root.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                total += process.memory_info().rss
    return total
