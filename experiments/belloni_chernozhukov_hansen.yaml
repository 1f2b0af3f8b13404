# Their design for a treatment effect is the study treatment_coverage.
defaults:
  - base_study
  - override dgp: high_dim
  - override dgp/beta: given_beta
  - override estimator: [lasso_plugin, post_lasso_plugin, lasso_cv, post_lasso_cv, oracle_ols]
  - _self_
aim: >-
  In Belloni, Chernozhukov and Hansen's design for prediction, with six nonzero coefficients among
  p = 500 and no treatment, how near to the oracle do the Lasso and its refit come?
replications: 1000
baseline: oracle_ols
dgp:
  p: 500
  beta:
    values: [1, 1, 0.5, 0.3333333333333333, 0.25, 0.2]
grid:
  dgp.sigma: [0.31623, 1] # variances of 0.1 and 1
figures:
  relative_risk: {metric: wmse_ratio, x: estimator, col: dgp.sigma}
