dgp: {_target_: frames.experiment}
estimator:
  - difference: {_target_: frames.difference}
