# @package estimator.ridgeless
# Least squares of minimum norm, for any p.
_target_: simstudy.Ridgeless
