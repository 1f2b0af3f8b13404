defaults:
  - base_study
  - override dgp: sparse
  - override dgp/beta: given_beta
  - override estimator: [ols, post_lasso_cv, post_lasso_plugin]
  - _self_
aim: Is post-Lasso unbiased for β₁, and do its intervals cover, when a correlated regressor is weak?
replications: 2000
coefficients: [1]
dgp:
  p: 10
grid:
  dgp.beta.values:
    [[2, -1.2], [2, -0.9], [2, -0.6], [2, -0.4], [2, -0.2], [2, 0], [2, 0.2], [2, 0.4], [2, 0.6]]
figures:
  coverage: {metric: ['bias[1]', 'coverage[1]'], x: 'dgp.beta.values[2]'}
