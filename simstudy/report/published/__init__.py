"""Numbers from a paper, set beside a study's own.

`declaration` reads them, `matching` finds the scenarios that they speak of, `comparison` judges
each gap, and `tables` lays out the result. `narrowing` spares a comparison the other scenarios.
"""
