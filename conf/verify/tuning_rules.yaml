# simstudy verify tuning. The check runs at every combination of the lists.
dgp:
  n: 62
  p: [10, 100]
  sigma: 1.5
  x: {rho: 0.6}
  beta: {s: 3}
folds: 5
data_sets: 3
seed: 1
