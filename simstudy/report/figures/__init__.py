"""Figures from their declarations. Importing any module here imports seaborn, which is slow."""
