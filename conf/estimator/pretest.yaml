# @package estimator.pretest
# The estimate if a Wald test rejects zero, and otherwise zero.
_target_: simstudy.Pretest
