# simstudy verify 28.11. The check runs at every combination of the lists.
dgp:
  K: [2, 6]
  noncentrality: [0, 10]
  rho: 0.6
  spread: 4
  noise: [normal, skewed] # or student_t
w: 0.3 # the weight at which the formulas are checked
seed: 1
replications: null # as many as each claim needs
max_replications: null
tolerance: 0.02 # of a simulated equality, as a share of the exact value
