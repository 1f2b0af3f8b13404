# Ridge, tuned by Mallows's criterion.
_target_: simstudy.Ridge
penalty: mallows
