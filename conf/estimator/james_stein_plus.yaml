# @package estimator.james_stein_plus
# The positive part of James-Stein.
_target_: simstudy.SteinRule
positive_part: true
