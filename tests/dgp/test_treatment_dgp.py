"""The treatment DGP draws the model that it states."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import simstudy as ss

ROWS = np.random.default_rng(0).exponential(size=(40, 6))
DESIGNS = [
    ss.Independent(),
    ss.AR1(),
    ss.Equicorrelated(),
    ss.GivenCovariance(range(1, 7)),
    ss.Orthonormal(),
    ss.GivenX(ROWS),
]
NOISES = [
    ss.Normal(),
    ss.StudentT(9),
    ss.Skewed(),
    ss.Heteroskedastic(),
    ss.GivenVariances(range(1, 41)),
    ss.Clustered(4),
]


def test_the_default_coefficients_are_belloni_chernozhukov_and_hansens():
    truth = ss.Treatment(r2_d=0.8, r2_y=0.2).truth(1)
    b = np.arange(1, 201.0) ** -2
    B = b @ 0.5 ** np.abs(np.subtract.outer(range(200), range(200))) @ b
    c_d = np.sqrt(0.8 / (0.2 * B))
    c_y = np.sqrt(1.25 * 0.2 / (0.8 * B)) - 0.5 * c_d
    assert_allclose(truth.treatment.coef, c_d * b)
    assert_allclose(truth.structural.coef, [0.5, *c_y * b])
    assert (truth.estimands, truth.treatment_shape, truth.p) == ({"effect": 0.5}, (100, 200), 0)


@pytest.mark.parametrize("further", [False, True], ids=["sample", "validation"])
@pytest.mark.parametrize(("x", "noise"), list(zip(DESIGNS, NOISES, strict=True)))
def test_the_draws_have_the_stated_effect_and_r_squared(x, noise, further):
    dgp = ss.Treatment(n=40, p=6, effect=-2, r2_d=0.7, r2_y=0.3, x=x, noise=noise)
    truth = dgp.truth(1)
    samples = [dgp.draw(truth, 1, r).data for r in range(500)]
    samples = [sample.validation for sample in samples] if further else samples
    X, y, d = (np.concatenate([getattr(s, name) for s in samples]) for name in "Xyd")
    v = d - X @ truth.treatment.coef
    e = y - np.column_stack([d, X]) @ truth.structural.coef
    assert_allclose(np.cov(e, v), np.eye(2), atol=0.06)
    assert 1 - v.var() / d.var() == pytest.approx(0.7, abs=0.02)
    assert 1 - (y - X @ truth.outcome.coef).var() / y.var() == pytest.approx(0.3, abs=0.03)
    F = truth.structural.weight.factor()
    assert_allclose(np.cov(d, X.T), F @ F.T, rtol=0.05, atol=0.15)
    assert_allclose(truth.structural.weight.colour(np.eye(F.shape[1])), F.T, atol=1e-12)


def test_a_sweep_over_the_r_squared_keeps_the_shocks_and_validation_rows_are_new():
    weak, strong = (ss.Treatment(r2_d=r2, r2_y=r2, validation=130) for r2 in (0, 0.8))
    first, second = (dgp.draw(dgp.truth(1), 1, 3) for dgp in (weak, strong))
    assert_array_equal(first.data.X, second.data.X)
    assert_allclose(first.data.d, second.data.d - second.data.X @ second.truth.treatment.coef)
    further = first.data.validation
    assert (further.X.shape, further.d.shape) == ((130, 200), (130,))
    assert not np.isin(further.d, first.data.d).any()


def test_a_redrawn_pattern_moves_both_equations():
    dgp = ss.Treatment(beta=ss.Sparse(3, support="random", redraw=True), r2_d=0.75)
    truths = [dgp.draw(dgp.truth(1), 1, r).truth for r in range(3)]
    assert len({tuple(np.flatnonzero(truth.treatment.coef)) for truth in truths}) == 3
    for truth in truths:
        assert_array_equal(truth.treatment.coef != 0, truth.outcome.coef != 0)
        assert truth.treatment.weight.form(truth.treatment.coef) == pytest.approx(3)
    assert ss.Treatment(beta=ss.Dense(random=True)).caveats() and not dgp.caveats()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"r2_d": 1}, "r2_d is 1"),
        ({"beta": ss.Sparse(0)}, "beta is zero"),
        ({"beta": ss.Sparse(value=2)}, "beta.value has no effect"),
        ({"x": ss.Orthonormal()}, "orthonormal regressors need p < n"),
        ({"x": ss.GivenX(ROWS), "p": 3}, "p is 3"),
    ],
)
def test_what_cannot_be_drawn_is_refused(options, message):
    with pytest.raises(ss.InputError, match=message):
        ss.Treatment(**options)
