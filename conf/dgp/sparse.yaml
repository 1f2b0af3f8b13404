# Regression with AR(1) regressors, and five coefficients of 1 among p = 20.
defaults:
  - x: ar1
  - beta: sparse
  - noise: normal
  - override /estimator@_global_.estimator:
      [ols, ridge_loo, lasso_cv, post_lasso_cv, oracle_ols]
  - _self_
_target_: simstudy.Regression
n: 100
p: 20
sigma: 1
snr: null
fixed_x: false
