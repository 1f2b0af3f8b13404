# @package estimator.unshrunk
# The estimate of the normal means, as it is.
_target_: simstudy.Unshrunk
