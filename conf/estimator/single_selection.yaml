# @package estimator.single_selection
# The effect of a treatment after one Lasso of the outcome; its intervals cover too rarely.
_target_: simstudy.SingleSelection
