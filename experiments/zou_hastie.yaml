# Tables 2 and 3 of Zou and Hastie (2005). Every method is tuned on n further rows. The paper leaves
# two things open: here example 3's regressors have variance 2, and ridge takes its λ₂ from the
# same six values as the elastic net.
defaults:
  - base_study
  - override dgp: null
  - override estimator: []
  - _self_
aim: With correlated regressors, does the elastic net predict better than the Lasso and ridge?
replications: 1000
dgp: {_target_: elastic_net_examples.draw, _partial_: true}
estimator:
  lasso: {_target_: simstudy.Lasso, penalty: validation}
  elastic_net: {_target_: elastic_net_examples.elastic_net, _partial_: true}
  ridge: {_target_: elastic_net_examples.ridge, _partial_: true}
  naive_net: {_target_: elastic_net_examples.elastic_net, _partial_: true, rescale: false}
measures: [median_prediction_risk, median_model_size]
grid:
  dgp.example: [1, 2, 3, 4]
labels:
  dgp.example: Example
  elastic_net: Elastic net
  naive_net: Naive elastic net
tables:
  table_2: {metrics: median_prediction_risk, rows: estimator, columns: dgp.example}
  table_3: {metrics: median_model_size, rows: estimator, columns: dgp.example, digits: 1}
figures:
  risk: {metric: median_prediction_risk, x: estimator, col: dgp.example, wrap: 2, sharey: false}
published:
  table_2:
    source: Zou and Hastie (2005), Table 2
    metric: median_prediction_risk
    columns: [dgp.example, estimator, value, se, note]
    rows:
      - [1, lasso, 3.06, 0.31]
      - [1, elastic_net, 2.51, 0.29]
      - [1, ridge, 4.49, 0.46]
      - [1, naive_net, 5.70, 0.41, "The naive net contains the Lasso and ridge, yet its printed risk is far above both of theirs. We know no reason for that."]
      - [2, lasso, 3.87, 0.38]
      - [2, elastic_net, 3.16, 0.27]
      - [2, ridge, 2.84, 0.27]
      - [2, naive_net, 2.73, 0.23]
      - [3, lasso, 65.0, 2.82]
      - [3, elastic_net, 56.6, 1.75]
      - [3, ridge, 39.5, 1.80]
      - [3, naive_net, 41.0, 2.13]
      - [4, lasso, 46.6, 3.96, &grouped "An independent simulation of the stated design also finds a risk about three errors above the printed one. We know no reason for that."]
      - [4, elastic_net, 34.5, 1.64]
      - [4, ridge, 64.5, 4.78]
      - [4, naive_net, 45.9, 3.72, *grouped]
  table_3:
    source: Zou and Hastie (2005), Table 3
    metric: median_model_size
    replications: 50
    columns: [dgp.example, estimator, value]
    rows:
      - [1, lasso, 5]
      - [1, elastic_net, 6]
      - [2, lasso, 6]
      - [2, elastic_net, 7]
      - [3, lasso, 24]
      - [3, elastic_net, 27]
      - [4, lasso, 11]
      - [4, elastic_net, 16]
