defaults:
  - base_study
  - override dgp: sparse
  - override estimator: [ridge_loo, ridge_mallows, lasso_cv, lasso_1se, lasso_plugin]
  - _self_
aim: How much does the rule that picks the penalty matter, for risk and for selection?
replications: 1000
baseline: lasso_cv
dgp:
  p: 50
estimator:
  ridge_cv:
    _target_: simstudy.Ridge
    penalty: cv
grid:
  dgp.snr: [0.5, 1, 2, 4, 8]
labels:
  ridge_cv: Ridge (CV)
figures:
  risk_and_selection: {metric: [wmse, false_positives], x: dgp.snr, logy: false}
