# @package estimator.best_subset
# The best of all subsets of columns, by BIC.
_target_: simstudy.BestSubset
