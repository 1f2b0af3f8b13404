import subprocess
import sys

import numpy as np
import pytest
from scipy import stats
from scipy.linalg import toeplitz

from simstudy import Clustered, Heteroskedastic, NormalMeans, Skewed, StudentT
from simstudy.core.errors import OptionError
from simstudy.core.weights import Diagonal, Identity

GIVEN = np.array([[4.0, 1, 0], [1, 2, -0.5], [0, -0.5, 1]])


def estimates(dgp, seed=1, block=0):
    return dgp.draw(dgp.truth(seed), seed, block).data


@pytest.mark.parametrize(
    ("options", "V"),
    [
        ({"K": 3}, np.eye(3)),
        ({"K": 3, "spread": 16}, np.diag([1, 4, 16])),
        (
            {"K": 3, "spread": 16, "rho": -0.5},
            toeplitz([1, -0.5, 0.25]) * np.outer([1, 2, 4], [1, 2, 4]),
        ),
        ({"V": GIVEN}, GIVEN),
        ({"V": [1, 2, 3]}, np.diag([1, 2, 3])),
        ({"V": GIVEN, "noise": Skewed()}, GIVEN),
        ({"V": GIVEN, "noise": StudentT(9)}, GIVEN),
    ],
)
def test_draws_have_mean_theta_and_covariance_v(options, V):
    dgp = NormalMeans(noncentrality=7, **options)
    truth, data = dgp.truth(1), estimates(dgp)
    assert truth.coef @ np.linalg.solve(V, truth.coef) == pytest.approx(7)
    assert truth.weight.factor() @ truth.weight.factor().T == pytest.approx(np.linalg.inv(V))
    errors = data.values - truth.coef
    for terms, expected in (errors, 0), (errors[:, :, None] * errors[:, None], V):
        assert (abs(terms.mean(0) - expected) < 5 * terms.std(0) / np.sqrt(len(data))).all()
    assert truth.normal == ("noise" not in options)
    assert data.values.flags.f_contiguous
    assert not data.values.flags.writeable


def test_the_wald_statistic_is_noncentral_chi_squared_or_f():
    known = estimates(NormalMeans(K=4, noncentrality=3, rho=0.6))
    assert stats.kstest(known.wald, stats.ncx2(4, 3).cdf).pvalue > 1e-4
    estimated = estimates(NormalMeans(K=4, noncentrality=3, rho=0.6, scale_df=7))
    assert stats.kstest(estimated.wald / 4, stats.ncf(4, 7, 3).cdf).pvalue > 1e-4
    assert (estimated.values == known.values).all()


def test_a_sweep_keeps_the_shocks_while_seeds_and_blocks_change_them():
    null = estimates(NormalMeans(), block=2)
    assert null.first == 2 * len(null)
    assert np.allclose(estimates(NormalMeans(noncentrality=24), block=2).values, null.values + 2)
    for other in estimates(NormalMeans(), 2, 2), estimates(NormalMeans(), 1, 3):
        assert abs((other.values * null.values).mean()) < 5 / np.sqrt(null.values.size)


def test_the_truth_follows_the_options():
    assert NormalMeans().truth(1).coef.tolist() == [0] * 6
    truth = NormalMeans(theta=[1, -2], noise=StudentT(3), scale_df=5).truth(1)
    assert (truth.coef.tolist(), truth.noise_moments, truth.scale_df) == ([1, -2], 3, 5)
    assert isinstance(NormalMeans(V=np.eye(3)).truth(1).covariance, Identity)
    assert isinstance(NormalMeans(V=2 * np.eye(3)).truth(1).covariance, Diagonal)
    assert NormalMeans(K=10**6).memory() < 10**8 < 10**12 < NormalMeans(K=10**6, rho=0.1).memory()


@pytest.mark.parametrize(
    ("options", "key"),
    [
        ({"K": 0}, "K"),
        ({"K": 3, "theta": [1, 2]}, "K"),
        ({"K": 2, "V": GIVEN}, "K"),
        ({"theta": [1, 2], "V": GIVEN}, "theta"),
        ({"theta": [1, 2], "noncentrality": 0}, "noncentrality"),
        ({"noncentrality": -1}, "noncentrality"),
        ({"V": GIVEN, "rho": 0.2}, "rho"),
        ({"V": GIVEN, "spread": 2}, "spread"),
        ({"V": [[1, 1], [1, 1]]}, "V"),
        ({"noise": Clustered()}, "noise"),
        ({"noise": Heteroskedastic()}, "noise"),
    ],
)
def test_bad_options_are_refused_by_their_key(options, key):
    with pytest.raises(OptionError) as refusal:
        NormalMeans(**options)
    assert refusal.value.key == key


def test_normal_means_load_no_heavy_library():
    code = (
        "import sys, simstudy; dgp = simstudy.NormalMeans(rho=0.5); dgp.draw(dgp.truth(1), 1, 0);"
        " print({'numba', 'pandas', 'scipy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
