"""The figures. Each is a module of the same name, whose `draw` returns a `Drawing`."""

_SUBJECTS = {
    "norm_balls": "the unit balls of the p-norms",
    "ridge_geometry": "ridge as least squares inside a disc",
    "lasso_geometry": "the Lasso as least squares inside a diamond",
    "thresholding": "ridge, the Lasso and selection as functions of OLS",
    "coefficient_paths": "ridge and Lasso paths, with their cross-validation curves",
    "shrinkage_risk": "squared bias, variance and wmse against the weight w",
    "stein_constant": "the Stein rule's wmse against its constant c",
    "james_stein_risk": "James–Stein's wmse against the noncentrality",
    "ridge_vs_ols": "ridge's mse against λ, with the bound and the crossing",
    "post_lasso_distribution": "post-Lasso's sampling distribution beside OLS's",
    "double_descent": "risk as p grows through n, with its asymptotic curve",
    "cps_ridge": "ridge on a wage regression",
}
IN_THE_BOOK = {
    "ridge_geometry": ("Figure", "29.1"),
    "lasso_geometry": ("Figure", "29.3"),
    "thresholding": ("Figure", "29.4"),
    "shrinkage_risk": ("Theorem", "28.11"),
    "stein_constant": ("Theorem", "28.12"),
    "james_stein_risk": ("Figure", "28.3"),
    "ridge_vs_ols": ("Theorem", "29.2"),
    "cps_ridge": ("Figure", "29.2"),
}
NEEDS_DATA = "cps_ridge"
DATA_SOURCE = (
    "cps09mar (.txt, .xlsx or .dta), from Bruce Hansen's page for his textbook Econometrics"
)


def _summary(name: str) -> str:
    number = f" ({' '.join(IN_THE_BOOK[name])})" if name in IN_THE_BOOK else ""
    return _SUBJECTS[name] + number + ("; needs --data" if name == NEEDS_DATA else "")


FIGURES = {name: _summary(name) for name in _SUBJECTS}
