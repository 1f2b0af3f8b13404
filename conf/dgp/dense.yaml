# Regression whose p = 50 coefficients are small and equal.
defaults:
  - sparse
  - override beta: dense
  - _self_
p: 50
estimators: [ols, ridge_loo, lasso_cv, james_stein_plus]
