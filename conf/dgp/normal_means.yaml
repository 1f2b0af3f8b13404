# An estimate of K means with covariance V: the setting of James and Stein.
defaults:
  - noise: normal
  - _self_
_target_: simstudy.NormalMeans
K: 6
noncentrality: null
estimators: [unshrunk, james_stein, james_stein_plus, oracle_shrinkage]
