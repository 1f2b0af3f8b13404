# simstudy verify ridge. The check runs at every combination of the lists.
dgp:
  n: 20
  p: [4, 30]
  sigma: 1.5
  x: {rho: 0.6}
  beta: {s: 2}
  noise: {h: 0.8, size: 5, rho: 0.5} # h is for heteroskedastic errors, the rest for clustered
penalty: 5
seed: 1
replications: null # as many as each claim needs
max_replications: null
tolerance: 0.02 # of a simulated equality, as a share of the exact value
