# Normal noise.
_target_: simstudy.Normal
