# Normal noise, a share h of whose variance follows the first regressor.
_target_: simstudy.Heteroskedastic
h: 0.5
