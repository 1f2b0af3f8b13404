# Centred columns with X'X = nI.
_target_: simstudy.Orthonormal
