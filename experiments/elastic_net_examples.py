"""The four examples of Zou and Hastie (2005), and their methods that have a ridge penalty."""

import numpy as np
from scipy.linalg import block_diag, toeplitz

from simstudy import Draw, ElasticNet, Ridge

# Their columns have a sum of squares of 1 and ours of n, so their λ₂ is our ridge penalty over n.
LAMBDA_2 = np.array([0, 0.01, 0.1, 1, 10, 100])

AR = toeplitz(0.5 ** np.arange(8))
GROUP = np.ones((5, 5)) + 0.01 * np.eye(5)
EXAMPLES = {  # n, σ, β and the covariance of x
    1: (20, 3, np.array([3, 1.5, 0, 0, 2, 0, 0, 0]), AR),
    2: (20, 3, np.full(8, 0.85), AR),
    3: (100, 15, np.repeat([0, 2, 0, 2], 10), np.ones((40, 40)) + np.eye(40)),
    4: (50, 15, np.repeat([3, 0], [15, 25]), block_diag(GROUP, GROUP, GROUP, np.eye(25))),
}


def draw(rng, example=1, n=None, sigma=None):
    """Draw one of the examples. By default, n and sigma are the example's own."""
    own_n, own_sigma, beta, covariance = EXAMPLES[example]
    n, sigma = own_n if n is None else n, own_sigma if sigma is None else sigma
    X = rng.normal(size=(n, len(beta))) @ np.linalg.cholesky(covariance).T
    y = X @ beta + sigma * rng.normal(size=n)
    return Draw({"X": X, "y": y}, truth={"beta": beta}, weight=covariance, sigma=sigma)


def elastic_net(X, y, validation, rescale=True):
    net = ElasticNet("validation", ridge_penalty=len(y) * LAMBDA_2, rescale=rescale)
    return net.fit(X, y, validation=(validation["X"], validation["y"]))


def ridge(X, y, validation):
    method = Ridge("validation", grid=len(y) * LAMBDA_2)
    return method.fit(X, y, validation=(validation["X"], validation["y"]))
