"""OLS and ridge on a fixed X, as a loop over scikit-learn's `fit`. It writes wmse.csv."""

import sys
from pathlib import Path

import numpy as np
from sklearn.linear_model import LinearRegression, Ridge


def main(design_file: str, replications: int, seed: int) -> None:
    design, rng = np.load(design_file), np.random.default_rng(seed)
    X, beta = design["X"], design["beta"]
    scale, signal = X.std(axis=0), X @ beta
    Z, true_coef = (X - X.mean(axis=0)) / scale, beta * scale
    models = {"ols": LinearRegression(), "ridge": Ridge(float(design["penalty"]))}
    losses: dict[str, list[float]] = {name: [] for name in models}
    for _ in range(replications):
        y = signal + rng.standard_normal(len(X))
        for name, model in models.items():
            losses[name].append(np.mean((Z @ (model.fit(Z, y).coef_ - true_coef)) ** 2))
    lines = [
        f"{name},{np.mean(values)},{np.std(values, ddof=1) / replications**0.5}\n"
        for name, values in losses.items()
    ]
    Path("wmse.csv").write_text("".join(["estimator,value,mcse\n", *lines]))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
