defaults:
  - base_study
  - override dgp: sparse
  - override estimator: [ols, ridge_loo, lasso_cv, post_lasso_plugin]
  - _self_
aim: Do heteroskedastic or clustered errors change which estimator wins, or which intervals cover?
replications: 2000
baseline: ols
coefficients: [1]
dgp:
  n: 200
estimator:
  ols_classical:
    _target_: simstudy.OLS
    errors: homoskedastic
grid:
  # Clustered errors matter when the regressors are clustered too.
  dgp/noise, dgp.x.cluster_rho: [[normal, 0], [heteroskedastic, 0], [clustered, 0.5]]
labels:
  ols: OLS (robust)
  ols_classical: OLS (classical)
figures:
  risk_and_coverage: {metric: [wmse, 'coverage[1]'], x: dgp/noise}
