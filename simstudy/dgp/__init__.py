"""Data-generating processes."""
