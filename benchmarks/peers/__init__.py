"""The other programs, each doing the same job as simstudy."""
