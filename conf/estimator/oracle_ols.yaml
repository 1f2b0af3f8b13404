# @package estimator.oracle_ols
# Least squares on the true support.
_target_: simstudy.OracleOLS
