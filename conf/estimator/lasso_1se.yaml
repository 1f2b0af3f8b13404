# @package estimator.lasso_1se
# The Lasso at the largest penalty within one standard error of the best.
_target_: simstudy.Lasso
penalty: 1se
