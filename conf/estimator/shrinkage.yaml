# @package estimator.shrinkage
# Shrinkage towards zero by a fixed weight w.
_target_: simstudy.Shrinkage
w: 0.5
