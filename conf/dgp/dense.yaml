# Regression whose p = 50 coefficients are small and equal.
defaults:
  - sparse
  - override beta: dense
  - override /estimator@_global_.estimator:
      [ols, ridge_loo, lasso_cv, james_stein_plus]
  - _self_
p: 50
