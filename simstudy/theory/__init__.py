"""Closed forms and norms. Nothing here is random."""
