# @package estimator.lasso_cv
# The Lasso, tuned by K-fold cross-validation.
_target_: simstudy.Lasso
penalty: cv
