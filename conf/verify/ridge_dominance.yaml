# simstudy verify 29.2. The check runs at every combination of the lists.
dgp:
  n: 30
  p: [2, 5]
  sigma: 1.5
  x: {rho: 0.6}
  beta: {s: 2}
  noise: {h: 0.8} # for the heteroskedastic claims
seed: 1
replications: null # as many as each claim needs
max_replications: null
tolerance: 0.02 # of a simulated equality, as a share of the exact value
