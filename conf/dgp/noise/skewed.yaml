# Gamma noise of a given skewness.
_target_: simstudy.Skewed
skewness: 2
