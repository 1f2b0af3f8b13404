# simstudy verify 29.1. The check runs at every combination of the lists.
dgp:
  n: 20
  p: [4, 19, 50]
  sigma: 1.5
  x: {rho: 0.6}
  beta: {s: 2}
penalty: [0.0001, 3, 1000]
data_sets: 3
seed: 1
