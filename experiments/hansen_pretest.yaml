# Figure 28.2 of Hansen's Econometrics. Both regressions know their error variance: 1 in the long
# one, and 1 + β₂²(1 − ρ²) in the short one. The figure has 51 values of β₂, and this grid has 11.
defaults:
  - base_study
  - override dgp: null
  - override estimator: []
  - _self_
aim: How often does a 95% interval for β₁ cover, after a pretest has kept or dropped a correlated regressor?
replications: 10000
dgp: {_target_: pretest_coverage.two_regressors, _partial_: true}
estimator:
  pretest: {_target_: pretest_coverage.pretest, _partial_: true}
grid:
  dgp.rho: [0.3, 0.5, 0.7, 0.8]
  dgp.beta2: [0, 0.12, 0.24, 0.36, 0.48, 0.6, 0.72, 0.84, 0.96, 1.08, 1.2]
labels:
  dgp.rho: ρ
  dgp.beta2: β₂
  coverage[beta1]: Coverage of β₁
figures:
  figure_28_2: {metric: 'coverage[beta1]', x: dgp.beta2, hue: dgp.rho, width: 5.5}
published:
  figure_28_2:
    source: Hansen, Econometrics, Figure 28.2, read from the curves in a draft of the book
    estimator: pretest
    metric: coverage[beta1]
    replications: 1000000
    columns: [dgp.rho, dgp.beta2, value]
    rows:
      - [0.3, 0, 0.9469]
      - [0.3, 0.24, 0.9340]
      - [0.3, 0.48, 0.9320]
      - [0.3, 0.72, 0.9442]
      - [0.3, 0.96, 0.9494]
      - [0.3, 1.2, 0.9500]
      - [0.5, 0, 0.9428]
      - [0.5, 0.24, 0.9046]
      - [0.5, 0.48, 0.8800]
      - [0.5, 0.72, 0.9181]
      - [0.5, 0.96, 0.9442]
      - [0.5, 1.2, 0.9495]
      - [0.7, 0, 0.9352]
      - [0.7, 0.24, 0.8556]
      - [0.7, 0.48, 0.7506]
      - [0.7, 0.72, 0.8090]
      - [0.7, 0.96, 0.9046]
      - [0.7, 1.2, 0.9420]
      - [0.8, 0, 0.9305]
      - [0.8, 0.24, 0.8222]
      - [0.8, 0.48, 0.6372]
      - [0.8, 0.72, 0.6698]
      - [0.8, 0.96, 0.8206]
      - [0.8, 1.2, 0.9122]
