# Table 1, design 1, of Belloni, Chernozhukov and Hansen (2014), as their code has it. They simulate
# the Lasso's penalty, and we use the plug-in formula. The standard errors here are HC3.
defaults:
  - base_study
  - override dgp: treatment
  - override estimator: [single_selection, double_selection]
  - _self_
aim: How often does a 5% test reject the true effect, after one Lasso has chosen the controls, or two?
replications: 2000
null_value: ${dgp.effect}
grid:
  dgp.r2_d: [0.2, 0.8]
  dgp.r2_y: [0, 0.8]
tables:
  table_1: {metrics: 'rejection[effect]', rows: estimator, columns: [dgp.r2_d, dgp.r2_y]}
figures:
  rejection: {metric: 'rejection[effect]', kind: point, x: dgp.r2_y, col: dgp.r2_d}
published:
  table_1:
    source: Belloni, Chernozhukov and Hansen (2014), Table 1, design 1, at second hand and from a draft
    metric: rejection[effect]
    replications: 1000
    columns: [dgp.r2_d, dgp.r2_y, estimator, value, note]
    rows:
      - [0.2, 0, single_selection, 0.205]
      - [0.2, 0, double_selection, 0.063]
      - [0.2, 0.8, single_selection, 0.064]
      - [0.2, 0.8, double_selection, 0.058]
      - [0.8, 0, single_selection, 0.987, &penalty "Their penalty is simulated and ours is the plug-in formula, and single selection is sensitive to the penalty."]
      - [0.8, 0, double_selection, 0.074]
      - [0.8, 0.8, single_selection, 0.974, *penalty]
      - [0.8, 0.8, double_selection, 0.062]
