# Normal regressors whose covariance is a matrix, or a diagonal, that you give.
_target_: simstudy.GivenCovariance
