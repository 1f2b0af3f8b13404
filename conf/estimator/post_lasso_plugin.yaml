# @package estimator.post_lasso_plugin
# Least squares on the columns that lasso_plugin selects.
_target_: simstudy.PostLasso
penalty: plugin
