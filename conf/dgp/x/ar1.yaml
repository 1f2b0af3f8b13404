# Normal regressors with correlation rho^|i-j|.
_target_: simstudy.AR1
rho: 0.5
