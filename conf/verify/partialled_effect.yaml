# simstudy verify 29.5. The check runs at every combination of the lists.
dgp:
  n: 500
  p: 50
  beta: {s: 2}
  noise: {h: 0.5}
seed: 1
replications: null # as many as each claim needs
max_replications: null
tolerance: 0.04 # of a coverage; a standard error gets 4 times this share, and a variance 8 times
