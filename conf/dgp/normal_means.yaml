# An estimate of K means with covariance V: the setting of James and Stein.
defaults:
  - noise: normal
  - override /estimator@_global_.estimator:
      [unshrunk, james_stein, james_stein_plus, oracle_shrinkage]
  - _self_
_target_: simstudy.NormalMeans
K: 6
noncentrality: null
