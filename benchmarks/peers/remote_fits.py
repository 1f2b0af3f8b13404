"""Tuned fits by the peers that live in another interpreter: glmnet and adelie."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from benchmarks.problems import Answer, Problem
from benchmarks.remote import Ask, serving
from simstudy import to_glmnet


@dataclass(frozen=True)
class Remote:
    ask: Ask
    data: Path
    scales_y: bool  # glmnet does, which changes the size of the ridge part

    def reply(self, problem: Problem, **options: str) -> dict[str, Any]:
        """Return the peer's whole reply, with its choice as a `penalty` on our scale."""
        n, p = problem.X.shape
        sd_y = float(problem.y.std()) if self.scales_y else 1.0
        unit, alpha = to_glmnet(1.0, problem.ridge_weight, n=n, sd_y=sd_y)
        np.vstack([problem.X.T, problem.y, problem.folds]).tofile(self.data)
        lambdas = (unit * problem.penalties).tolist()
        request = {"data": str(self.data), "n": n, "p": p, "alpha": alpha, "lambdas": lambdas}
        reply = self.ask(request | options)
        return reply | {"penalty": reply["lambda"] / unit}

    def fit(self, problem: Problem, **options: str) -> tuple[float, Answer]:
        reply = self.reply(problem, **options)
        coef, curve = np.array(reply["coef"], ndmin=1), np.array(reply["curve"])
        return reply["seconds"], Answer(coef, reply["penalty"], problem.penalties, curve)


@contextmanager
def started(interpreter: str, script: Path, scales_y: bool) -> Iterator[Remote]:
    with TemporaryDirectory() as folder, serving(interpreter, script) as ask:
        yield Remote(ask, Path(folder, "data"), scales_y)
