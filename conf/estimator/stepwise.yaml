# @package estimator.stepwise
# Forward stepwise selection, by BIC.
_target_: simstudy.Stepwise
