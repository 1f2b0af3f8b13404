# Equal coefficients of norm one, or a random direction.
_target_: simstudy.Dense
random: false
