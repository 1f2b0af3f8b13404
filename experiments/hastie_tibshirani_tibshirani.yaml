# Hastie, Tibshirani and Tibshirani (2020), as their code has it, with their second pattern of β.
# No method has an intercept, and each is tuned on n further rows. We depart from them in two ways.
# Our Lassos try 100 penalties, where their relaxed Lasso tries 50, as does their Lasso at p = 10.
# Our best subset is exact, and so runs at p = 10 alone.
defaults:
  - base_study
  - override dgp: sparse
  - override estimator: [best_subset, stepwise, lasso]
  - _self_
aim: At what signal-to-noise ratio does searching for a subset overtake the Lasso?
replications: 100
baseline: lasso
estimator:
  best_subset: {criterion: validation, intercept: false}
  stepwise: {criterion: validation, intercept: false}
  lasso: {penalty: validation, intercept: false}
  relaxed_lasso:
    _target_: simstudy.RelaxedLasso
    penalty: validation
    intercept: false
    gamma: [0, 0.1111, 0.2222, 0.3333, 0.4444, 0.5556, 0.6667, 0.7778, 0.8889, 1]
metrics:
  relative_test_error:
    _target_: prediction_error.relative_test_error
    _partial_: true
    rho: ${dgp.x.rho}
    sigma: ${dgp.sigma}
grid:
  dgp.n, dgp.p, dgp.beta.s: [[100, 10, 5], [500, 100, 5], [50, 1000, 5], [100, 1000, 10]]
  dgp.x.rho: [0, 0.35, 0.7]
  dgp.snr: [0.05, 0.08511, 0.1449, 0.2466, 0.4198, 0.7146, 1.216, 2.071, 3.525, 6] # log-spaced
labels:
  relaxed_lasso: Relaxed Lasso
  relative_test_error: Relative test error
figures:
  test_error:
    {metric: relative_test_error, x: dgp.snr, col: dgp.x.rho, logx: true, logy: false, sharey: false}
published:
  rerun:
    source: >-
      Hastie, Tibshirani and Tibshirani (2020), at second hand: another group's run of their code
      (lvalcarcel/BOSO on GitHub)
    where: {dgp.n: 100, dgp.p: 10, dgp.beta.s: 5}
    metric: relative_test_error
    replications: 10
    columns: [dgp.x.rho, dgp.snr, estimator, value]
    rows:
      - [0.35, 0.05, best_subset, 1.0530]
      - [0.35, 0.05, stepwise, 1.0530]
      - [0.35, 0.05, lasso, 1.0379]
      - [0.35, 0.05, relaxed_lasso, 1.0410]
      - [0.35, 0.7146, best_subset, 1.0952]
      - [0.35, 0.7146, stepwise, 1.0952]
      - [0.35, 0.7146, lasso, 1.0933]
      - [0.35, 0.7146, relaxed_lasso, 1.0746]
      - [0.35, 6, best_subset, 1.0606]
      - [0.35, 6, stepwise, 1.0606]
      - [0.35, 6, lasso, 1.0944]
      - [0.35, 6, relaxed_lasso, 1.0616]
