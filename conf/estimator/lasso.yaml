# @package estimator.lasso
# The Lasso at a fixed penalty.
_target_: simstudy.Lasso
penalty: 20
