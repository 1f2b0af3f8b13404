"""Tuned fits by the peers that live in another interpreter: glmnet and adelie.

Each is started once, and then answers a line of JSON with a line of JSON. It clocks itself, so
neither its start-up nor the passing of data is counted.
"""

import json
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.problems import Answer, Problem
from benchmarks.settings import BenchmarkError
from simstudy.theory.penalty_scales import to_glmnet


@dataclass(frozen=True)
class Remote:
    process: "subprocess.Popen[str]"
    data: Path
    scales_y: bool  # glmnet does, which changes the size of the ridge part

    def fit(self, problem: Problem, **options: str) -> tuple[float, Answer]:
        n, p = problem.X.shape
        sd_y = float(problem.y.std()) if self.scales_y else 1.0
        unit, alpha = to_glmnet(1.0, problem.ridge_weight, n=n, sd_y=sd_y)
        np.vstack([problem.X.T, problem.y, problem.folds]).tofile(self.data)
        lambdas = (unit * problem.penalties).tolist()
        request = {"data": str(self.data), "n": n, "p": p, "alpha": alpha, "lambdas": lambdas}
        assert self.process.stdin and self.process.stdout
        print(json.dumps(request | options), file=self.process.stdin, flush=True)
        if not (line := self.process.stdout.readline()):
            raise BenchmarkError(f"{self.process.args!r} stopped; its own message is above.")
        reply = json.loads(line)
        coef, curve = np.array(reply["coef"], ndmin=1), np.array(reply["curve"])
        return reply["seconds"], Answer(coef, reply["lambda"] / unit, problem.penalties, curve)


@contextmanager
def started(interpreter: str, script: Path, scales_y: bool) -> Iterator[Remote]:
    pipe = subprocess.PIPE
    with (
        TemporaryDirectory() as folder,
        subprocess.Popen([interpreter, script], stdin=pipe, stdout=pipe, text=True) as process,
    ):
        yield Remote(process, Path(folder, "data"), scales_y)
