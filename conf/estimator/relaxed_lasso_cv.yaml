# The relaxed Lasso, with penalty and gamma chosen by cross-validation.
_target_: simstudy.RelaxedLasso
penalty: cv
