# Coefficients that fall like j^(-power).
_target_: simstudy.PolynomialDecay
power: 1
