"""Estimators, one file a family, and the rules that tune them."""
