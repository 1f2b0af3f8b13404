"""From a study to a plan, through the workers and into the store, and on to a summary.

A run plans (`plan`), decides what it can reuse (`reuse`), and computes the rest (`compute`). One
task is cut by `schedule`, sent by `pool` to a `worker` process, and carried out by `fitting`.
"""
