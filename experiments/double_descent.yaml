# `simstudy figures double_descent` draws the asymptotic curves over this design.
defaults:
  - base_study
  - override dgp: dense
  - override dgp/x: independent
  - override estimator: [ridgeless, ridge_loo]
  - _self_
aim: What happens to least squares as p grows through n = 100, and does tuned ridge share its fate?
replications: 500
dgp:
  snr: 4
estimator: # the columns as they are drawn, so that least squares has an exact risk at every p
  ridgeless: {intercept: false, standardize: false}
  ridge_loo: {intercept: false, standardize: false}
grid:
  # Least squares has an infinite risk at p = 99, 100 and 101. Near there, ridge has heavy tails.
  dgp.p: [10, 20, 35, 50, 65, 80, 90, 98, 99, 102, 110, 125, 150, 200, 300, 500, 1000]
figures:
  risk: {metric: wmse, x: dgp.p, logx: true, logy: true}
