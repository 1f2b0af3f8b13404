# Normal regressors, every two with correlation rho.
_target_: simstudy.Equicorrelated
rho: 0.5
