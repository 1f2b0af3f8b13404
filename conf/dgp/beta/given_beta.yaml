# The values that you give, and then zeros.
_target_: simstudy.GivenBeta
