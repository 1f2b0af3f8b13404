# simstudy verify lasso. The check runs at every combination of the lists.
dgp:
  n: 40
  p: [10, 100]
  sigma: 1.5
  x: {rho: 0.6}
  beta: {s: 2}
relative_penalty: [0.5, 0.01] # of the least penalty that sets every coefficient to zero
ridge_weight: 0.3 # of the elastic net
data_sets: 10
seed: 1
