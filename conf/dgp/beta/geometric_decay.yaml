# s ones, and then a tail that falls by ratio.
_target_: simstudy.GeometricDecay
s: 5
ratio: 0.5
