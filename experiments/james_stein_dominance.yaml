defaults:
  - base_study
  - override dgp: normal_means
  - override estimator: [unshrunk, james_stein, james_stein_plus, pretest, oracle_shrinkage]
  - _self_
aim: Does James–Stein beat the unshrunk estimate wherever the truth lies, and does a pretest?
replications: 100000
baseline: unshrunk
grid:
  dgp.K: [6, 12]
  dgp.noncentrality: [0, 2, 5, 10, 15, 20, 30, 50]
figures:
  relative_risk:
    metric: wmse_ratio
    x: dgp.noncentrality
    col: dgp.K
    logx: false
    logy: false
