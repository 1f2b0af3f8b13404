# @package estimator.double_selection
# The effect of a treatment, given the controls selected for the outcome or the treatment.
_target_: simstudy.DoubleSelection
