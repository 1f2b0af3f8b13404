# @package estimator.dml
# The effect of a treatment by double machine learning, from out-of-fold residuals.
_target_: simstudy.DML
