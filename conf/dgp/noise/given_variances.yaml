# Normal noise whose relative variances, one for each row, are the values given.
_target_: simstudy.GivenVariances
