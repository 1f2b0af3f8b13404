defaults:
  - base_study
  - override dgp: dense
  - override dgp/x: equicorrelated
  - override estimator: [ols, ridge_loo]
  - _self_
aim: How much does ridge gain on OLS as the regressors grow collinear?
replications: 2000
baseline: ols
dgp:
  p: 20
  beta:
    random: true # equal coefficients would lie along the direction that ridge shrinks least
grid:
  dgp.x.rho: [0, 0.3, 0.6, 0.8, 0.9, 0.95, 0.99]
figures:
  risk: {metric: [wmse, mse], x: dgp.x.rho}
