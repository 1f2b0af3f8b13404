# @package estimator.stein
# The Stein rule, 1 - c/Q, with a constant c of your choice.
_target_: simstudy.SteinRule
c: 2
