# @package estimator.ridge
# Ridge at a fixed penalty.
_target_: simstudy.Ridge
penalty: 10
