"""Answers the requests of remote_fits.py with adelie. It runs in adelie's own environment."""

import json
import sys
from time import perf_counter
from typing import Any

import adelie  # type: ignore[import-not-found]
import numpy as np


def cross_validate(X: Any, y: Any, folds: Any, lambdas: Any, alpha: float) -> dict[str, Any]:
    """`cv_grpnet` takes neither folds nor a grid, and is slower than this loop over `grpnet`."""

    def path(rows: Any, penalties: Any) -> Any:
        glm = adelie.glm.gaussian(y, weights=rows / rows.sum())
        return adelie.grpnet(
            X, glm, alpha=alpha, lmda_path=penalties, early_exit=False, progress_bar=False
        )

    errors = np.zeros(len(lambdas))
    for fold in np.unique(folds):
        held = folds == fold
        fit = path(~held, lambdas)
        errors += ((y[held] - fit.betas @ X[held].T - fit.intercepts[:, None]) ** 2).sum(axis=1)
    best = errors.argmin()
    coef = path(np.ones(len(y)), lambdas[: best + 1]).betas[-1].toarray().ravel()
    return {"coef": coef, "lambda": lambdas[best], "curve": errors / len(y)}


def main() -> None:
    for line in sys.stdin:
        request = json.loads(line)
        columns = np.fromfile(request["data"]).reshape(-1, request["n"])
        X, y, folds, lambdas = (
            columns[:-2].T,
            columns[-2],
            columns[-1],
            np.array(request["lambdas"]),
        )
        start = perf_counter()
        reply = cross_validate(X, y, folds, lambdas, request["alpha"])
        reply["seconds"] = perf_counter() - start
        print(json.dumps(reply, default=np.ndarray.tolist), flush=True)


if __name__ == "__main__":
    main()
