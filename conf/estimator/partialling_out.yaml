# @package estimator.partialling_out
# The effect of a treatment, from two post-Lasso residuals.
_target_: simstudy.PartiallingOut
