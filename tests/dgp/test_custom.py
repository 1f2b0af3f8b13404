from functools import partial

import numpy as np
import pandas as pd
import pytest

from simstudy import CustomDGP, InputError
from simstudy.core.weights import Identity

X, y, beta = np.arange(6.0).reshape(3, 2), np.ones(3), np.ones(2)


def random_beta(rng, n=10):
    X, beta = rng.normal(size=(n, 2)), rng.normal(size=2)
    return X, X @ beta, beta


def draw(function, replication=0, seed=1):
    dgp = CustomDGP(function)
    return dgp.draw(dgp.truth(seed), seed, replication)


def test_each_draw_carries_its_own_truth():
    first, later = (draw(partial(random_beta, n=7), replication) for replication in (0, 5))
    assert (later.data.first, later.truth.n) == (5, 7)
    assert later.data.y == pytest.approx(later.data.X @ later.truth.coef)
    assert (first.truth.coef != later.truth.coef).all()
    assert isinstance(later.truth.weight, Identity)
    assert "random_beta(n=7)" in CustomDGP(partial(random_beta, n=7)).describe()


def test_the_global_generator_is_seeded_for_the_call_and_then_put_back():
    def careless(rng):
        return random_beta(np.random)

    np.random.seed(3)
    expected = np.random.random()
    np.random.seed(3)
    first = draw(careless, 4).data.y
    assert np.random.random() == expected
    assert (draw(careless, 4).data.y == first).all()
    assert (draw(careless, 5).data.y != first).all()
    assert (draw(careless, 4, seed=2).data.y != first).all()


@pytest.mark.parametrize(
    ("Sigma", "form"), [([[2, 1], [1, 3]], 7), ([2, 3], 5), ([[1, 1], [1, 1]], 4)]
)
def test_a_returned_sigma_weights_the_loss(Sigma, form):
    assert draw(lambda rng: (X, y, beta, Sigma)).truth.weight.form(beta) == pytest.approx(form)


def test_a_function_that_refills_its_arrays_leaves_earlier_draws_alone():
    buffer = X.copy()
    draws = draw(lambda rng: (buffer, y, beta))
    buffer[:] = 0
    assert (draws.data.X == X).all()
    assert not draws.data.X.flags.writeable


@pytest.mark.parametrize(
    ("returned", "message"),
    [
        (None, "not NoneType"),
        ((X, y), "not 2 values"),
        ((X, y[:2], beta), "y has 2 values where 3"),
        ((X, y, [1, 2, 3]), "beta has 3 values where 2"),
        ((X, y * np.nan, beta), "y holds 'nan'"),
        ((X, y, beta, np.eye(3)), "Sigma must be 2 × 2"),
        ((X, y, beta, [[1, 2], [2, 1]]), "Sigma is not positive"),
    ],
)
def test_a_bad_return_is_explained(returned, message):
    with pytest.raises(InputError, match=f"in replication 0.*{message}"):
        draw(lambda rng: returned)


def test_a_changing_width_and_an_exception_are_explained():
    widths = iter([2, 2, 3])
    with pytest.raises(InputError, match=r"8.*2 for beta in replication 0, but here 3"):
        draw(lambda rng: (np.ones((3, p := next(widths))), y, np.ones(p)), 8)
    with pytest.raises(InputError, match="raised ZeroDivisionError") as refusal:
        draw(lambda rng: 1 / 0)
    assert isinstance(refusal.value.__cause__, ZeroDivisionError)


@pytest.mark.parametrize("as_frame", [False, True])
def test_the_test_rows_are_many_however_small_a_sample_is(as_frame):
    def small(rng):
        X = rng.normal(size=(3, 2))
        return pd.DataFrame(X, columns=["a", "b"]) if as_frame else X, X @ beta, beta

    dgp = CustomDGP(small)
    rows, mean = dgp.test_rows(dgp.truth(1), seed=1, replication=0)
    assert len(np.unique(np.asarray(rows), axis=0)) == 1002
    assert mean == pytest.approx(np.asarray(rows) @ beta)
    assert not as_frame or list(rows.columns) == ["a", "b"]
