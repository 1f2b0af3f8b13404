defaults:
  - base_study
  - override dgp: sparse
  - override estimator: [ols, ridge_loo, lasso_cv, post_lasso_cv]
  - _self_
aim: Five regressors matter. What happens to each estimator as p grows past n = 100?
replications: 200
grid:
  dgp.p: [10, 20, 40, 80, 160, 320]
