# @package estimator.lasso_plugin
# The Lasso with the plug-in penalty of Belloni, Chernozhukov and Hansen.
_target_: simstudy.Lasso
penalty: plugin
