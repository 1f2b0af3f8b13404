"""What is measured of the fits, with Monte Carlo errors. `base.py` says how to add a measure."""
