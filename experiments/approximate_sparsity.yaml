defaults:
  - base_study
  - override dgp: approx_sparse
  - override estimator: [ridge_loo, lasso_cv, post_lasso_plugin, oracle_ols]
  - _self_
aim: No coefficient is zero. How fast must they decay for the Lasso to beat ridge?
replications: 500
baseline: ridge_loo
dgp:
  p: 200
  snr: 4
grid:
  dgp.beta.power: [0.5, 0.6, 0.75, 1, 1.5, 2]
figures:
  risk: {metric: wmse, x: dgp.beta.power, width: 5.5}
