"""Losses, and the Monte Carlo errors of their summaries."""
