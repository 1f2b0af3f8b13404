# Sparse regression with more regressors than rows: p = 200 and n = 100.
defaults:
  - sparse
  - override /estimator@_global_.estimator:
      [ridge_loo, lasso_cv, post_lasso_cv, oracle_ols]
  - _self_
p: 200
