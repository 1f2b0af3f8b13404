# @package estimator.oracle_controls
# The effect of a treatment, given the controls that an oracle would choose.
_target_: simstudy.OracleControls
