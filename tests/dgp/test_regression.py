import pickle
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from scipy.linalg import toeplitz

from simstudy import (
    AR1,
    OLS,
    Clustered,
    Dense,
    Equicorrelated,
    GeometricDecay,
    GivenBeta,
    GivenCovariance,
    GivenVariances,
    GivenX,
    Heteroskedastic,
    Independent,
    Normal,
    Orthonormal,
    PolynomialDecay,
    Regression,
    Skewed,
    Sparse,
    StudentT,
)
from simstudy.core.errors import OptionError
from simstudy.core.truth import Tail
from simstudy.core.weights import Diagonal, Identity

SIGMA = np.array([[4.0, 1, 0], [1, 2, -0.5], [0, -0.5, 1]])
DESIGNS = [
    (Independent(), np.eye(3)),
    (AR1(-0.6), toeplitz([1, -0.6, 0.36])),
    (Equicorrelated(0.7), toeplitz([1, 0.7, 0.7])),
    (Equicorrelated(-0.4), toeplitz([1, -0.4, -0.4])),
    (GivenCovariance(SIGMA), SIGMA),
    (GivenCovariance([9, 1, 4]), np.diag([9.0, 1, 4])),
    (Orthonormal(), np.eye(3)),
]
ROWS = [[1, 1], [1, 2], [1, 3]]


def sample(dgp, seed=1, block=0):
    """X, and the noise of each replication in the block."""
    truth = dgp.truth(seed)
    data = dgp.draw(truth, seed, block).data
    return data.X, data.Y - data.X @ truth.coef


def matrix(weight):
    return weight.factor() @ weight.factor().T


def assert_mean(values, expected):
    """Within five standard errors, along the first axis."""
    errors = values.std(axis=0) / np.sqrt(len(values))
    assert (np.abs(values.mean(axis=0) - expected) <= 5 * errors + 1e-12).all()


def products(rows):
    return rows[:, :, None] * rows[:, None, :]


@pytest.mark.parametrize(("design", "Sigma"), DESIGNS)
def test_random_rows_have_the_covariance_that_weights_the_loss(design, Sigma):
    dgp = Regression(n=40_000, p=3, x=design, beta=Sparse(2), snr=3, sigma=2)
    truth, (X, _) = dgp.truth(1), sample(dgp)
    assert_mean(X, 0)
    assert_mean(products(X), Sigma)
    assert matrix(truth.weight) == pytest.approx(Sigma)
    assert truth.coef @ Sigma @ truth.coef / 4 == pytest.approx(3)


@pytest.mark.parametrize(("n", "p"), [(200, 4), (30, 4), (8, 8), (6, 15)])
def test_a_fixed_x_is_shared_and_weights_by_its_own_covariance(n, p):
    dgp = Regression(n=n, p=p, fixed_x=True, x=AR1(0.5), beta=Sparse(3), snr=2)
    truth = dgp.truth(1)
    first, later = (dgp.draw(truth, 1, block).data for block in (0, 3))
    assert first.regressors is later.regressors is truth.fixed
    assert later.first == 3 * len(first) == 3 * dgp.block_size
    assert 2**16 < dgp.block_size * max(n, p) <= 2**17
    Sigma = np.cov(first.X.T, ddof=0)
    assert matrix(truth.weight) == pytest.approx(Sigma)
    assert truth.weight.factor().shape == (p, min(n, p))
    assert truth.coef @ Sigma @ truth.coef == pytest.approx(2)


@pytest.mark.parametrize("fixed_x", [False, True])
def test_orthonormal_columns_are_centred(fixed_x):
    dgp = Regression(n=12, p=11, x=Orthonormal(), fixed_x=fixed_x)
    X, _ = sample(dgp)
    assert pytest.approx(12 * np.eye(11), abs=1e-10) == X.T @ X
    assert X.mean(axis=0) == pytest.approx(0, abs=1e-10)
    assert isinstance(dgp.truth(1).weight, Identity)


def test_orthonormal_columns_favour_no_sign():
    dgp = Regression(n=6, p=5, x=Orthonormal())
    assert_mean(np.array([sample(dgp, block=block)[0] for block in range(300)]), 0)


@pytest.mark.parametrize(
    ("noise", "law"),
    [
        (Normal(), stats.norm()),
        (StudentT(3), stats.t(3)),
        (Skewed(), stats.expon()),
        (Skewed(0.8), stats.pearson3(0.8)),
        (Skewed(-1.5), stats.pearson3(-1.5)),
        (Skewed(0), stats.norm()),
    ],
)
def test_independent_noise_follows_its_standardised_law(noise, law):
    _, errors = sample(Regression(n=64, fixed_x=True, sigma=3, noise=noise))
    assert stats.kstest(errors.ravel() / 3 * law.std() + law.mean(), law.cdf).pvalue > 1e-4


@pytest.mark.parametrize(
    ("noise", "relative"),
    [
        (Normal(), lambda z: np.eye(5)),
        (Heteroskedastic(0.8), lambda z: np.diag(0.2 + 0.8 * z**2)),
        (GivenVariances([1, 1, 2, 2, 4]), lambda z: np.diag([0.5, 0.5, 1, 1, 2])),
        (
            Clustered(2, 0.3),
            lambda z: 0.7 * np.eye(5) + 0.3 * np.kron(np.eye(3), [[1, 1]] * 2)[:5, :5],
        ),
    ],
)
def test_the_noise_given_a_fixed_x_has_the_covariance_that_the_truth_states(noise, relative):
    dgp = Regression(
        n=5, x=GivenCovariance(SIGMA), beta=Dense(), fixed_x=True, sigma=2, noise=noise
    )
    X, errors = sample(dgp)
    Omega = 4 * relative(stats.zscore(X[:, 0]))
    root = dgp.truth(1).fixed_noise.root(np.eye(5))
    assert root @ root.T == pytest.approx(Omega)
    assert Omega.diagonal().mean() == pytest.approx(4)
    assert_mean(products(errors), Omega)


def test_heteroskedastic_noise_follows_the_standardised_first_regressor_of_a_random_x():
    dgp = Regression(n=50, x=GivenCovariance(SIGMA), beta=Dense())
    X, plain = sample(dgp)
    _, errors = sample(replace(dgp, noise=Heteroskedastic(0.6)))
    assert errors == pytest.approx(plain * np.sqrt(0.4 + 0.6 * X[:, 0] ** 2 / 4))


def test_regressors_can_be_correlated_within_clusters():
    x = GivenCovariance(SIGMA, cluster_rho=0.4)
    dgp = Regression(n=40_000, x=x, beta=Dense(), noise=Clustered(2, 0.5))
    X, errors = sample(dgp)
    assert_mean(products(X.reshape(-1, 6)), np.kron([[1, 0.4], [0.4, 1]], SIGMA))
    assert_mean(products(errors.reshape(-1, 4)), np.kron(np.eye(2), [[1, 0.5], [0.5, 1]]))
    truth = dgp.truth(1)
    assert dgp.draw(truth, 1, 0).data.regressors.clusters[:5].tolist() == [0, 0, 1, 1, 2]


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        (Sparse(2, value=-3), [-3, -3, 0, 0, 0, 0, 0]),
        (Sparse(3, support="even"), [1, 0, 0, 1, 0, 0, 1]),
        (Sparse(0), [0] * 7),
        (PolynomialDecay(2), [1 / j**2 for j in range(1, 8)]),
        (GeometricDecay(4, 0.5), [1, 1, 1, 1, 0.5, 0.25, 0.125]),
        (Dense(), [7**-0.5] * 7),
        (GivenBeta([1, 0.5]), [1, 0.5, 0, 0, 0, 0, 0]),
    ],
)
def test_coefficient_patterns(pattern, expected):
    assert Regression(p=7, beta=pattern).truth(1).coef == pytest.approx(expected)


@pytest.mark.parametrize("support", ["first", "even", "random"])
def test_a_sparse_pattern_has_exactly_s_coefficients(support):
    for p in range(1, 30):
        counts = [
            np.count_nonzero(Sparse(s, support=support).coefficients(p, 1)) for s in range(p + 1)
        ]
        assert counts == list(range(p + 1))


@pytest.mark.parametrize("pattern", [GeometricDecay(), PolynomialDecay(200)])
def test_a_decay_never_underflows_to_zero(pattern):
    assert Regression(p=5000, beta=pattern).truth(1).coef.all()


@pytest.mark.parametrize("pattern", [Dense(random=True), Sparse(1, support="random")])
def test_a_random_beta_depends_on_the_seed_alone(pattern):
    dgp = Regression(p=500, beta=pattern)
    beta = dgp.truth(1).coef
    assert beta @ beta == pytest.approx(1)
    assert (replace(dgp, n=30, x=AR1()).truth(1).coef == beta).all()
    assert (dgp.truth(2).coef != beta).any()


@pytest.mark.parametrize("fixed_x", [False, True])
def test_sweeps_keep_the_same_shocks(fixed_x):
    dgp = Regression(fixed_x=fixed_x)
    X, errors = sample(dgp, block=2)
    for change in [{"snr": 4}, {"sigma": 3}, {"beta": Sparse(9)}, {"beta": Dense(random=True)}]:
        other = replace(dgp, **change)
        other_X, other_errors = sample(other, block=2)
        assert (other_X == X).all()
        assert np.allclose(other_errors, other.sigma * errors)
    correlated, same_errors = sample(replace(dgp, x=AR1(0.8)), block=2)
    assert np.allclose(correlated, X @ np.linalg.cholesky(toeplitz(0.8 ** np.arange(20))).T)
    assert np.allclose(same_errors, errors)
    assert np.allclose(sample(replace(dgp, p=30), block=2)[1], errors)
    assert (sample(replace(dgp, noise=Clustered()), block=2)[0] == X).all()


def test_blocks_seeds_and_streams_are_independent():
    dgp = Regression(n=20_000, p=1, beta=Sparse(1))
    series = [part.ravel() for at in [(1, 0), (1, 1), (2, 0)] for part in sample(dgp, *at)]
    assert_mean(products(np.transpose(series)), np.eye(6))


@pytest.mark.parametrize("fixed_x", [False, True])
@pytest.mark.parametrize("design", [design for design, _ in DESIGNS])
def test_arrays_are_read_only_and_a_pickled_dgp_draws_the_same(design, fixed_x):
    dgp = Regression(n=9, p=3, x=design, beta=Dense(), fixed_x=fixed_x)
    draws = dgp.draw(dgp.truth(1), 1, 0)
    assert draws.data.X.flags.c_contiguous
    assert not any(a.flags.writeable for a in (draws.data.X, draws.data.Y, draws.truth.coef))
    copy = pickle.loads(pickle.dumps(dgp))
    assert copy == dgp
    assert (copy.draw(copy.truth(1), 1, 0).data.Y == draws.data.Y).all()


@pytest.mark.parametrize(
    ("options", "has_closed_form", "tail"),
    [
        ({}, True, Tail.LIGHT),
        ({"noise": Skewed()}, True, Tail.LIGHT),
        ({"noise": StudentT(4)}, True, Tail.NO_VARIANCE),
        ({"noise": Heteroskedastic()}, False, Tail.LIGHT),
        ({"noise": Clustered()}, False, Tail.LIGHT),
        ({"noise": Clustered(), "fixed_x": True}, True, Tail.LIGHT),
        ({"noise": Clustered(rho=0), "x": AR1(cluster_rho=0.5)}, False, Tail.LIGHT),
        ({"p": 98, "noise": Clustered(), "x": AR1(cluster_rho=0.5)}, False, Tail.NO_MEAN),
        ({"p": 98, "x": Orthonormal()}, False, Tail.LIGHT),
        ({"p": 98, "fixed_x": True}, True, Tail.LIGHT),
    ],
)
def test_the_truth_claims_only_what_theory_gives(options, has_closed_form, tail):
    truth = Regression(**options).truth(1)
    assert (OLS().exact(truth, truth.weight) is not None) == has_closed_form
    assert OLS().tail(truth) == tail


def test_simple_covariances_keep_their_simple_form():
    for design in AR1(0), Equicorrelated(0), GivenCovariance(np.eye(6)):
        assert isinstance(design.row_covariance(6), Identity)
    assert isinstance(GivenCovariance(2 * np.eye(6)).row_covariance(6), Diagonal)


def test_unset_sizes_come_from_the_design():
    assert Regression().shape == (100, 20)
    assert Regression(x=GivenCovariance(SIGMA), beta=Dense()).shape == (100, 3)
    given = Regression(x=GivenX(ROWS), beta=Dense())
    assert given.shape == (3, 2)
    assert sample(given, block=4)[0].tolist() == ROWS


@pytest.mark.parametrize("fixed_x", [False, True])
@pytest.mark.parametrize("design", [Independent(), AR1(), Equicorrelated()])
def test_wide_designs_stay_within_their_stated_memory(design, fixed_x):
    sample(Regression(x=design, snr=1))  # loads the compiled code
    dgp = Regression(n=10, p=20_000, x=design, snr=1, fixed_x=fixed_x)
    tracemalloc.start()
    sample(dgp)
    dgp.truth(1).weight.root(np.ones((1, 20_000)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < dgp.memory() < 20_000**2 / 10


def test_a_huge_scenario_states_its_memory_without_using_any():
    huge = Regression(n=10**12, p=10**9, fixed_x=True, snr=1, x=AR1(), noise=Clustered())
    assert huge.memory() > 8 * 10**21


@pytest.mark.parametrize(
    ("options", "key"),
    [
        ({"n": 1}, "n"),
        ({"sigma": 0}, "sigma"),
        ({"sigma": 1e200}, "sigma"),
        ({"snr": float("nan")}, "snr"),
        ({"p": 4}, "beta.s"),
        ({"beta": GeometricDecay(21)}, "beta.s"),
        ({"beta": GivenBeta([1] * 21)}, "beta.values"),
        ({"beta": Sparse(value=2), "snr": 1}, "beta.value"),
        ({"beta": Sparse(0), "snr": 1}, "snr"),
        ({"beta": GivenBeta([0, 0]), "snr": 1}, "snr"),
        ({"x": Equicorrelated(-0.1)}, "x.rho"),
        ({"x": Orthonormal(), "n": 20}, "p"),
        ({"x": GivenCovariance(SIGMA), "p": 20}, "p"),
        ({"x": GivenX(ROWS), "n": 100}, "n"),
        ({"x": AR1(cluster_rho=0.5)}, "x.cluster_rho"),
        ({"x": "ar1"}, "x"),
        ({"noise": GivenVariances([1, 2])}, "noise.values"),
        ({"noise": Clustered(100)}, "noise.size"),
        ({"x": GivenX(ROWS), "beta": Dense(), "noise": Heteroskedastic()}, "noise"),
    ],
)
def test_a_bad_regression_is_refused_by_its_key(options, key):
    with pytest.raises(OptionError) as refusal:
        Regression(**options)
    assert refusal.value.key == key


@pytest.mark.parametrize(
    ("part", "value", "message"),
    [
        (AR1, 1, "rho is 1"),
        (StudentT, 2, "df is 2"),
        (GivenCovariance, [[1, 2], [2, 1]], "not positive definite"),
        (GivenCovariance, [[1, 0.5], [0, 1]], "symmetric"),
        (GivenX, [[1, 2], [3]], "differ in length"),
        (GivenX, [[1, 2]], "two or more"),
        (GivenVariances, [0, 0], "all zero"),
    ],
)
def test_a_bad_part_is_refused(part, value, message):
    with pytest.raises(OptionError, match=message):
        part(value)


@pytest.mark.parametrize(
    ("rows", "beta"), [(ROWS, [1]), ([[0.1, 0.9], [0.7, 0.3], [0.35, 0.65]], [1, 1])]
)
def test_snr_is_refused_when_the_signal_is_constant(rows, beta):
    with pytest.raises(OptionError, match="Xβ is constant"):
        Regression(x=GivenX(rows), beta=GivenBeta(beta), snr=1).truth(1)
