import numpy as np
import pytest

from simstudy import ElasticNet, InputError, Lasso, from_glmnet, from_sklearn, to_glmnet, to_sklearn


def multipliers(penalty, ridge_weight):
    return penalty * (1 - ridge_weight), penalty * ridge_weight


@pytest.mark.parametrize("size", [0, 0.3])
@pytest.mark.parametrize("mix", [0, 0.25, 1])
def test_conversions_there_and_back(size, mix):
    ours = from_glmnet(size, mix, n=50, sd_y=4)
    assert multipliers(*ours) == pytest.approx((100 * size * mix, 50 * size * (1 - mix) / 4))
    assert to_glmnet(*ours, n=50, sd_y=4) == pytest.approx((size, mix))
    ours = from_sklearn(size, mix, n=50)
    assert multipliers(*ours) == pytest.approx((100 * size * mix, 50 * size * (1 - mix)))
    assert to_sklearn(*ours, n=50) == pytest.approx((size, mix))


@pytest.mark.parametrize(
    ("call", "name"),
    [
        (lambda: from_glmnet(-1, 1, n=5, sd_y=1), "lambda_"),
        (lambda: to_glmnet(1, 1, n=5, sd_y=0), "sd_y"),
        (lambda: from_sklearn(1, 2, n=5), "l1_ratio"),
        (lambda: to_sklearn(1, n=0), "n"),
    ],
)
def test_bad_arguments_are_named(call, name):
    with pytest.raises(InputError, match=f"^{name} is"):
        call()


def test_glmnet_divides_its_penalty_factor_by_the_mean():
    settings = {"n": 50, "sd_y": 4, "penalty_factor": [0, 2, 10]}
    ours = from_glmnet(0.3, 1, **settings)
    assert ours == pytest.approx((100 * 0.3 / 4, 0))
    assert to_glmnet(*ours, **settings) == pytest.approx((0.3, 1))
    with pytest.raises(InputError, match="for the Lasso only"):
        from_glmnet(0.3, 0.5, **settings)


def test_glmnets_fits_without_an_intercept_and_with_a_penalty_factor():
    """The expected slopes are glmnet's at lambda = 0.3, on these data."""
    rng = np.random.default_rng(0)
    X = rng.normal(1, [1, 2, 3, 1], (50, 4))
    y = 3 + X @ [1, 0.5, 0, -1] + rng.normal(size=50)
    net = ElasticNet(*from_glmnet(0.3, 0.5, n=50, sd_y=np.mean(y**2) ** 0.5), intercept=False)
    assert net.fit(X, y).coef == pytest.approx([1.846426, 0.6357438, 0, 0.013681], abs=1e-6)
    factor = [0, 2, 10, 1]
    penalty, _ = from_glmnet(0.3, 1, n=50, sd_y=y.std(), penalty_factor=factor)
    coef = Lasso(penalty, weights=factor).fit(X, y).coef
    assert coef == pytest.approx([1.045999, 0.3798851, 0, -0.6237334], abs=1e-6)
