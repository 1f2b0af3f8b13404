# @package estimator.james_stein
# James-Stein: the Stein rule with c = K - 2.
_target_: simstudy.SteinRule
