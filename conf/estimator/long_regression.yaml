# @package estimator.long_regression
# The effect of a treatment by least squares on all the controls.
_target_: simstudy.LongRegression
