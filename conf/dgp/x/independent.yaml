# Independent standard normal regressors.
_target_: simstudy.Independent
