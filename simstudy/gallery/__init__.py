"""The figures. Each is a module of the same name, whose `draw` returns a `Drawing`."""

FIGURES = {
    "norm_balls": "the unit balls of the p-norms",
    "ridge_geometry": "ridge as least squares inside a disc (Figure 29.1)",
    "lasso_geometry": "the Lasso as least squares inside a diamond (Figure 29.3)",
    "thresholding": "ridge, the Lasso and selection as functions of OLS (Figure 29.4)",
    "coefficient_paths": "ridge and Lasso paths, with their cross-validation curves",
    "shrinkage_risk": "squared bias, variance and wmse against the weight w (Theorem 28.11)",
    "stein_constant": "the Stein rule's wmse against its constant c (Theorem 28.12)",
    "james_stein_risk": "James–Stein's wmse against the noncentrality (Figure 28.3)",
    "ridge_vs_ols": "ridge's mse against λ, with the bound and the crossing (Theorem 29.2)",
    "post_lasso_distribution": "post-Lasso's sampling distribution beside OLS's",
    "double_descent": "risk as p grows through n, with its asymptotic curve",
    "cps_ridge": "ridge on a wage regression (Figure 29.2); needs --data",
}
NEEDS_DATA = "cps_ridge"
DATA_SOURCE = (
    "cps09mar (.txt, .xlsx or .dta), from Bruce Hansen's page for his textbook Econometrics"
)
