# @package estimator.ridge_mallows
# Ridge, tuned by Mallows's criterion.
_target_: simstudy.Ridge
penalty: mallows
