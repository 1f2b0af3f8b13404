"""Monte Carlo studies of shrinkage and high-dimensional regression.

Names load on first use, so that the command line and the workers import only what they need.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_EXPORTS = {
    "api": ["run", "draw", "replay"],
    "report.results": ["load", "Results"],
    "core.errors": ["SimstudyError", "InputError", "FitError", "RunError"],
    "core.fits": ["Fit"],
    "core.outputs": ["Estimate"],
    "estimators.least_squares": ["OLS", "OracleOLS", "Ridgeless"],
    "estimators.ridge": ["Ridge"],
    "estimators.lasso": ["Lasso", "PostLasso"],
    "estimators.relaxed_lasso": ["RelaxedLasso"],
    "estimators.adaptive_lasso": ["AdaptiveLasso"],
    "estimators.tuned": ["Tuned"],
    "estimators.elastic_net": ["ElasticNet"],
    "estimators.selection": ["BestSubset", "Stepwise"],
    "estimators.stein": ["Unshrunk", "Shrinkage", "OracleShrinkage", "SteinRule", "Pretest"],
    "estimators.effect_selection": [
        "SingleSelection",
        "DoubleSelection",
        "PartiallingOut",
        "LongRegression",
        "OracleControls",
    ],
    "estimators.dml": ["DML"],
    "estimators.as_sklearn": ["as_sklearn"],
    "dgp.treatment": ["Treatment"],
    "dgp.normal_means": ["NormalMeans"],
    "dgp.regression": ["Regression"],
    "dgp.x": ["Independent", "AR1", "Equicorrelated", "Orthonormal", "GivenCovariance", "GivenX"],
    "dgp.data_file": ["DataFile"],
    "dgp.beta": ["Sparse", "PolynomialDecay", "GeometricDecay", "Dense", "GivenBeta"],
    "dgp.noise": ["Normal", "StudentT", "Skewed", "Heteroskedastic", "GivenVariances", "Clustered"],
    "dgp.draw": ["Draw"],
    "dgp.custom": ["CustomDGP"],
    "theory.norms": ["norm"],
    "theory.penalty_scales": ["from_glmnet", "to_glmnet", "from_sklearn", "to_sklearn"],
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'simstudy' has no attribute {name!r}")
    return getattr(import_module(f"simstudy.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
