# @package estimator.relaxed_lasso_cv
# The relaxed Lasso, with penalty and gamma chosen by cross-validation.
_target_: simstudy.RelaxedLasso
penalty: cv
