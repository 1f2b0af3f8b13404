import numpy as np
import pytest

from simstudy import Lasso
from simstudy.estimators.folds import fold_labels, held_out_rows


@pytest.mark.parametrize("clusters", [None, np.arange(60) // 4, np.arange(60) // 15])
@pytest.mark.parametrize("folds", [3, 10, 12])
def test_the_labels_give_the_very_fit_of_the_drawn_folds(clusters, folds):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60, 8))
    y = X[:, 0] + rng.normal(size=60)
    sample = Lasso().sample(X, y, clusters, seed=3)
    labels = fold_labels(sample, folds)
    drawn = Lasso("cv", folds=folds).fit(X, y, clusters=clusters, seed=3)
    given = Lasso("cv", folds=labels).fit(X, y, clusters=clusters)
    assert np.array_equal(drawn.coef, given.coef)
    assert np.array_equal(drawn.curve.values, given.curve.values)
    for fold, rows in enumerate(held_out_rows(sample, folds)):
        assert np.array_equal(rows, np.flatnonzero(labels == fold))
