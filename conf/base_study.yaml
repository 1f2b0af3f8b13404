# What every study starts from: one scenario, with the estimators that its DGP brings.
defaults:
  - dgp: sparse
  - backend: local
  - _self_
seed: 1
replications: 1000
plot: true
