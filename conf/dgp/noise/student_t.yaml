# Student's t on df degrees of freedom, scaled to variance one.
_target_: simstudy.StudentT
df: 5
