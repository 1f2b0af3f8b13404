# A fixed X whose rows you give.
_target_: simstudy.GivenX
