"""Numerical checks of the theorems, one file a theorem."""

from typing import NamedTuple


class Theorem(NamedTuple):
    module: str  # names both its file here and its settings in conf/verify
    statement: str


THEOREMS = {
    "28.10": Theorem(
        "pretest_risk", "The pretest estimator has wmse K + (2λ−K)·F(c; K+2, λ) − λ·F(c; K+4, λ)."
    ),
    "28.11": Theorem(
        "fixed_shrinkage",
        "Shrinking by a fixed weight w lowers the risk exactly when 0 < w < 2K/(K+λ).",
    ),
    "28.12": Theorem(
        "james_stein",
        "With K > 2, the Stein rule beats a normal estimate exactly when 0 < c < 2(K−2).",
    ),
    "28.13": Theorem("positive_part", "The positive part beats James–Stein."),
    "29.1": Theorem(
        "leave_one_out_errors", "One ridge fit gives the errors of all n leave-one-out fits."
    ),
    "29.2": Theorem(
        "ridge_dominance",
        "Ridge beats OLS if λ < 2·min σ²(x)/β'β: in total, and for every a'β if homoskedastic.",
    ),
    "ols": Theorem(
        "ols_formulas", "On normal regressors OLS has risk σ²p/(n−p−2), and its intervals cover."
    ),
    "ridge": Theorem(
        "ridge_formulas", "Ridge's bias, variance, constraint and Mallows criterion are exact."
    ),
    "lasso": Theorem(
        "lasso_solution", "The Lasso and the elastic net solve the problems that define them."
    ),
    "tuning": Theorem(
        "tuning_rules",
        "Cross-validation and the plug-in rule choose the penalties that they define.",
    ),
    "29.3": Theorem("lasso_rate", "With a sparse truth, the Lasso's risk is of order s·log p/n."),
    "29.5": Theorem(
        "partialled_effect",
        "Partialling out and double selection cover the effect; single selection does not.",
    ),
    "29.6": Theorem(
        "cross_fitted_effect", "Double machine learning has the limit of partialling out."
    ),
    "norms": Theorem(
        "norm_inequalities", "The p-norms split over sub-vectors and obey five inequalities."
    ),
}
CHECKS = {name: theorem.statement for name, theorem in THEOREMS.items()}
