# Regression whose p = 50 coefficients fall like 1/j: none is zero, and few matter.
defaults:
  - sparse
  - override beta: polynomial_decay
  - _self_
p: 50
