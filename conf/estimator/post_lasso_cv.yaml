# @package estimator.post_lasso_cv
# Least squares on the columns that lasso_cv selects.
_target_: simstudy.PostLasso
penalty: cv
