# A treatment whose effect is confounded by p = 200 controls, with n = 100.
defaults:
  - x: ar1
  - beta: polynomial_decay
  - noise: normal
  - override /estimator@_global_.estimator:
      [single_selection, double_selection, partialling_out, dml, oracle_controls]
  - _self_
_target_: simstudy.Treatment
n: 100
p: 200
effect: 0.5
r2_d: 0.5
r2_y: 0.5
beta:
  power: 2
