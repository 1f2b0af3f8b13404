dgp: sparse
estimator:
  - thresholded:
      _target_: simstudy.Tuned
      method: {_target_: methods.thresholded}
      over: {cut: [0, 0.1, 0.2, 0.4, 0.8]}
