# What every study starts from: one scenario, with the estimators that its DGP brings.
defaults:
  - estimator: null # a DGP's preset can only override an entry that stands before it
  - dgp: sparse
  - backend: local
  - _self_
seed: 1
replications: 1000
plot: true
