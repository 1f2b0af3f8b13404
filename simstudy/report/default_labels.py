"""Readable names for what comes with simstudy."""

from collections.abc import Sequence

from simstudy.measures.columns import column

ESTIMATORS = {
    "unshrunk": "Unshrunk",
    "shrinkage": "Fixed shrinkage",
    "oracle_shrinkage": "Oracle shrinkage",
    "stein": "Stein rule",
    "james_stein": "James–Stein",
    "james_stein_plus": "Positive-part James–Stein",
    "pretest": "Pretest",
    "ols": "OLS",
    "oracle_ols": "Oracle OLS",
    "ridgeless": "Minimum-norm OLS",
    "ridge": "Ridge",
    "ridge_loo": "Ridge (LOO)",
    "ridge_mallows": "Ridge (Mallows)",
    "lasso": "Lasso",
    "lasso_cv": "Lasso (CV)",
    "lasso_1se": "Lasso (1 SE)",
    "lasso_plugin": "Lasso (plug-in)",
    "post_lasso_cv": "Post-Lasso (CV)",
    "post_lasso_plugin": "Post-Lasso (plug-in)",
    "relaxed_lasso_cv": "Relaxed Lasso (CV)",
    "adaptive_lasso_cv": "Adaptive Lasso (CV)",
    "elastic_net_cv": "Elastic net (CV)",
    "best_subset": "Best subset",
    "stepwise": "Forward stepwise",
    "single_selection": "Single selection",
    "double_selection": "Double selection",
    "partialling_out": "Partialling out",
    "dml": "DML",
    "long_regression": "Long regression",
    "oracle_controls": "Oracle controls",
}
# A key's name on an axis, and the shorter one that stands before a value.
STUDY_KEYS = {
    "estimator": ("Estimator", "Estimator"),
    "metric": ("Measure", "Measure"),
    "measure": ("Measure", "Measure"),
    "estimand": ("Estimand", "Estimand"),
    "dgp": ("Data-generating process", "DGP"),
    "seed": ("Seed", "Seed"),
    "level": ("Confidence level", "Level"),
    "null_value": ("Null value", "Null value"),
}
DGP_KEYS = {
    "dgp.n": ("Sample size, n", "n"),
    "dgp.p": ("Number of regressors, p", "p"),
    "dgp.K": ("Dimension, K", "K"),
    "dgp.snr": ("Signal-to-noise ratio", "Signal-to-noise ratio"),
    "dgp.sigma": ("Noise standard deviation, σ", "σ"),
    "dgp.noncentrality": ("Noncentrality", "Noncentrality"),
    "dgp.rho": ("Correlation, ρ", "ρ"),
    "dgp.fixed_x": ("Fixed regressors", "Fixed X"),
    "dgp.effect": ("Treatment effect", "Effect"),
    "dgp.r2_d": ("R² of the treatment", "R² of d"),
    "dgp.r2_y": ("R² of the outcome", "R² of y"),
    "dgp/x": ("Regressors", "Regressors"),
    "dgp/beta": ("Coefficients", "Coefficients"),
    "dgp/noise": ("Errors", "Errors"),
    "dgp.x.rho": ("Correlation of the regressors, ρ", "ρ"),
    "dgp.x.cluster_rho": ("Correlation of X within a cluster", "Cluster correlation"),
    "dgp.beta.s": ("Nonzero coefficients, s", "s"),
    "dgp.beta.power": ("Power of the coefficients' decay", "Decay"),
    "dgp.beta.values": ("Coefficients, β", "β"),
    "dgp.noise.df": ("Degrees of freedom of the errors", "df"),
    **{f"dgp.beta.values[{j}]": (f"β{sign}",) * 2 for j, sign in enumerate("₁₂₃₄₅₆₇₈₉", start=1)},
}
ABBREVIATIONS = {"mse": "MSE", "rmse": "RMSE", "sd": "SD", "se": "SE", "wmse": "WMSE"}
# What each replication holds for a scalar estimand, in the columns `estimate[shift]` and so on.
QUANTITIES = {
    "estimate": "Estimate",
    "truth": "True value",
    "error": "Error",
    "se": "Standard error",
    "t": "Studentised estimate",
    "low": "Lower confidence limit",
    "high": "Upper confidence limit",
    "covered": "Coverage",
    "length": "Interval length",
    "p_value": "p-value",
    "rejected": "Rejection",
    "df": "Degrees of freedom",
    "squared_error": "Squared error",
}
NAMES = {*ESTIMATORS, *STUDY_KEYS, *DGP_KEYS, *QUANTITIES}


def per_replication(estimands: Sequence[str]) -> dict[str, tuple[str, str]]:
    """Return the columns that replications can have for these estimands, each with its parts."""
    return {column(part, name): (part, name) for name in estimands for part in QUANTITIES}
