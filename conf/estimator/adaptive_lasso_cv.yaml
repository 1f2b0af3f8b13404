# @package estimator.adaptive_lasso_cv
# The adaptive Lasso, tuned by K-fold cross-validation.
_target_: simstudy.AdaptiveLasso
penalty: cv
