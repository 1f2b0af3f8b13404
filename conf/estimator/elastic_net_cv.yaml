# @package estimator.elastic_net_cv
# The elastic net, with penalty and ridge weight chosen by cross-validation.
_target_: simstudy.ElasticNet
penalty: cv
ridge_weight: cv
