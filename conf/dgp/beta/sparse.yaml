# s coefficients equal to value, and the rest zero.
_target_: simstudy.Sparse
s: 5
