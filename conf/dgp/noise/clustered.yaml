# Normal noise with correlation rho in clusters of a given size.
_target_: simstudy.Clustered
size: 5
rho: 0.5
