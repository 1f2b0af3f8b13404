# simstudy verify 29.3. The check runs at every combination of the lists.
dgp:
  n: [200, 1000]
  p: [20, 500]
  sigma: 1.5
  beta: {s: [1, 8]}
C: 6 # the penalty is Cσ√(n log p)
seed: 1
replications: null # as many as each claim needs
max_replications: null
