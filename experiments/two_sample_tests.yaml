defaults:
  - base_study
  - override dgp: null
  - override estimator: []
  - _self_
aim: With samples of 10 and 30, do Student's and Welch's tests hold their size when the spreads differ?
replications: 10000
dgp: {_target_: two_samples.samples, _partial_: true}
estimator:
  student: {_target_: two_samples.student, _partial_: true}
  welch: {_target_: two_samples.welch, _partial_: true}
grid:
  dgp.sd_ratio: [0.25, 0.5, 1, 2, 4]
labels:
  dgp.sd_ratio: Spread of the small sample over the large one's
  student: Student
  welch: Welch
figures:
  size: {metric: 'rejection[shift]', x: dgp.sd_ratio}
