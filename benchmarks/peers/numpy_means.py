"""Normal means in bare NumPy, keeping only running sums. It writes wmse.csv."""

import csv
import sys
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

ESTIMATORS = "unshrunk", "james_stein", "james_stein_plus"
BLOCK = 50_000  # numbers drawn at once: few enough to stay in the processor's cache


def risks(K: int, noncentrality: float, replications: int, rng: np.random.Generator) -> Any:
    theta, rows, sums = (noncentrality / K) ** 0.5, BLOCK // K, np.zeros((len(ESTIMATORS), 2))
    for first in range(0, replications, rows):
        estimates = theta + rng.standard_normal((min(rows, replications - first), K))
        factor = 1 - (K - 2) / np.einsum("ij,ij->i", estimates, estimates)[:, None]
        fits = estimates, factor * estimates, factor.clip(min=0) * estimates
        for total, fit in zip(sums, fits, strict=True):
            errors = fit - theta
            losses = np.einsum("ij,ij->i", errors, errors)
            total += losses.sum(), losses @ losses
    mean, mean_square = sums.T / replications
    return zip(ESTIMATORS, mean, np.sqrt((mean_square - mean**2) / (replications - 1)), strict=True)


def main(dimensions: str, noncentralities: str, replications: str, seed: str) -> None:
    rng = np.random.default_rng(int(seed))
    with Path("wmse.csv").open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["dgp.K", "dgp.noncentrality", "estimator", "value", "mcse"])
        for K, noncentrality in product(dimensions.split(","), noncentralities.split(",")):
            for risk in risks(int(K), float(noncentrality), int(replications), rng):
                table.writerow([K, noncentrality, *risk])


if __name__ == "__main__":
    main(*sys.argv[1:])
