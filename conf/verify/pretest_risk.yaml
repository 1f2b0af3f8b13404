# simstudy verify 28.10. The check runs at every combination of the lists.
dgp:
  K: [1, 6]
  noncentrality: [0, 10]
  rho: 0.6
  spread: 4
  noise: normal
level: 0.05 # of the test
seed: 1
replications: null # as many as each claim needs
max_replications: null
tolerance: 0.02 # of a simulated equality, as a share of the exact wmse, or of K if that is larger
