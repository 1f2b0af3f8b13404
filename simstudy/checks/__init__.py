"""Numerical checks of the theorems, one file a theorem."""
