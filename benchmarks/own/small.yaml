dgp: {_target_: methods.small_design}
estimator:
  - least_squares: {_target_: methods.least_squares}
