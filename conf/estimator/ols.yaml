# @package estimator.ols
# Ordinary least squares, for p < n.
_target_: simstudy.OLS
