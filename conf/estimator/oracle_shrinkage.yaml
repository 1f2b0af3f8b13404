# @package estimator.oracle_shrinkage
# Shrinkage by the best fixed weight, which needs the truth.
_target_: simstudy.OracleShrinkage
