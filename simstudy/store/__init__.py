"""The results folder: stored fits, manifests, and the files that simstudy owns there."""
