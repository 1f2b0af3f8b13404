# The design of Hastie, Tibshirani and Tibshirani (2020). They tune every method on a validation
# set. Here the Lasso is cross-validated and the searches use BIC, so the numbers are not theirs.
defaults:
  - base_study
  - override dgp: sparse
  - override estimator: [lasso_cv, post_lasso_cv, stepwise, best_subset]
  - _self_
aim: At what signal-to-noise ratio does searching for a subset overtake the Lasso?
replications: 100
baseline: lasso_cv
grid:
  dgp.n, dgp.p, dgp.beta.s: [[100, 10, 5], [500, 100, 5], [50, 1000, 5], [100, 1000, 10]]
  dgp.x.rho: [0, 0.35, 0.7]
  dgp.snr: [0.05, 0.0851, 0.145, 0.247, 0.42, 0.715, 1.22, 2.07, 3.52, 6] # log-spaced
