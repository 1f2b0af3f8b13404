# @package estimator.ridge_loo
# Ridge, tuned by leave-one-out cross-validation.
_target_: simstudy.Ridge
penalty: loo
