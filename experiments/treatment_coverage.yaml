# The first design of Belloni, Chernozhukov and Hansen (2014), with our plug-in penalty.
defaults:
  - base_study
  - override dgp: treatment
  - _self_
aim: After a Lasso has chosen the controls, whose intervals for a treatment effect still cover?
replications: 500
grid:
  dgp.r2_d: [0.2, 0.4, 0.6, 0.8]
  dgp.r2_y: [0, 0.4, 0.8]
labels:
  dgp.r2_d: R² of the treatment
  dgp.r2_y: R² of the outcome
  single_selection: Single selection
  double_selection: Double selection
  partialling_out: Partialling out
  dml: DML
  oracle_controls: Oracle
figures:
  coverage: {metric: 'coverage[effect]', x: dgp.r2_d, col: dgp.r2_y}
  studentised:
    kind: histogram
    metric: 't[effect]'
    where: {dgp.r2_d: 0.6, dgp.r2_y: 0.4}
    estimators: [single_selection, double_selection, dml]
    col: estimator
