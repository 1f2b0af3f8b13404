# simstudy verify 28.12. The check runs at every combination of the lists.
dgp:
  K: [3, 4, 6, 12, 48]
  noncentrality: [0, 5, 50]
  rho: 0.6
  spread: 4
  noise: normal
  scale_df: 10 # for the claim about an estimated scale
seed: 1
replications: null # as many as each claim needs
max_replications: null
tolerance: 0.02 # of a simulated equality, as a share of the exact value
