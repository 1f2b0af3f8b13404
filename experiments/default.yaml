defaults:
  - base_study
  - override dgp: sparse
  - override estimator: [ols, ridge_loo, lasso_cv, post_lasso_cv]
  - _self_
aim: When few regressors matter, what happens to each estimator as p grows past n?
replications: 200
grid:
  dgp.p: [10, 20, 40, 80, 160, 320]
figures:
  risk: {metric: wmse, width: 5.5}
