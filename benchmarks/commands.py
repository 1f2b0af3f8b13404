"""Whole programs, timed from outside: start-up, work and writing the results."""

import io
import math
import os
import shlex
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import redirect_stderr, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from time import perf_counter, sleep

import pandas as pd
import psutil

from benchmarks.settings import BenchmarkError
from simstudy import Results, api

SIMSTUDY = (sys.executable, "-m", "simstudy")
SAMPLING_SECONDS = 0.02
KEEP_BYTECODE = {"PYTHONDONTWRITEBYTECODE": ""}  # as an installed package has it


@dataclass(frozen=True)
class Finished:
    seconds: float
    peak_bytes: int  # zero unless watched: watching takes processor time
    output: str


@dataclass(frozen=True)
class Simulated:
    seconds: float
    wmse: pd.DataFrame  # swept keys..., estimator, value, mcse, replications
    peak_bytes: int = 0


Simulate = Callable[[int, int], Simulated]  # given the replications and the seed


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
            words,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            env={**os.environ, **KEEP_BYTECODE, **(environment or {})},
            stdout=log,
            stderr=log,
        ) as process:
            while watch_memory and process.poll() is None:
                peak = max(peak, _tree_bytes(process.pid))
                sleep(SAMPLING_SECONDS)
            process.wait()
        seconds = perf_counter() - start
        log.seek(0)
        output = log.read()
    if process.returncode:
        ending = f"exited with {process.returncode}:\n\n```\n{output[-2000:].strip()}\n```"
        raise BenchmarkError(f"`{shlex.join(words)}` {ending}")
    return Finished(seconds, peak, output)


def sized(words: Sequence[str], replications: int, seed: int) -> list[str]:
    """Return a study's words for a run of this length, with no plot."""
    return [*words, f"replications={replications}", f"seed={seed}", "plot=false"]


def in_python(words: Sequence[str], out: str | Path, jobs: int) -> Results:
    """Run a study in this process, without its messages."""
    with redirect_stderr(io.StringIO()):
        return api.run(*words, out=out, jobs=jobs)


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
        words = sized(overrides, replications, seed)
        command = [*SIMSTUDY, "run", *words, "--jobs", jobs, "--out", out]
        finished = run(command, folder, watch_memory=watch_memory)
        wmse = pd.read_csv(out / "summary.csv").query("metric == 'wmse'")
    return Simulated(finished.seconds, wmse, finished.peak_bytes)


def peer_study(command: Sequence[object], replications: int, seed: int) -> Simulated:
    """The script's last arguments are these two numbers. It writes wmse.csv where it runs."""
    with TemporaryDirectory() as folder:
        seconds = run([*command, replications, seed], folder).seconds
        wmse = pd.read_csv(Path(folder, "wmse.csv")).assign(replications=replications)
    return Simulated(seconds, wmse)


def pace(simulate: Simulate, counts: tuple[int, int], seed: int) -> Simulated:
    """Return the longer of two runs, with the time that each further replication took."""
    return _slope_and_run(simulate, counts, seed)[0]


def extrapolated(simulate: Simulate, counts: tuple[int, int], wanted: int, seed: int) -> Simulated:
    """Return the time for `wanted` replications, on the line through two smaller runs.

    Whatever does not grow with the replications, such as start-up, is thus counted once.
    """
    each, seconds = _slope_and_run(simulate, counts, seed)
    return replace(each, seconds=seconds + each.seconds * (wanted - counts[1]))


def _slope_and_run(
    simulate: Simulate, counts: tuple[int, int], seed: int
) -> tuple[Simulated, float]:
    short, long = (simulate(count, seed) for count in counts)
    # If noise hides the slope, the result is NaN, which meets no target.
    extra = long.seconds - short.seconds if long.seconds > short.seconds else math.nan
    return replace(long, seconds=extra / (counts[1] - counts[0])), long.seconds


def _tree_bytes(pid: int) -> int:
    total = 0
    with suppress(psutil.NoSuchProcess):
        root = psutil.Process(pid)
        for process in [root, *root.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                total += process.memory_info().rss
    return total
