# simstudy verify ols. The check runs at every combination of the lists.
dgp:
  n: 60
  p: 20
  sigma: 1.5
  x: {rho: 0.6}
  beta: {s: 2}
seed: 1
replications: null # as many as each claim needs
max_replications: null
tolerance: 0.05 # of a simulated equality, as a share of the exact value
