"""Two normal samples of unequal size and spread, and two tests that their means are equal."""

import numpy as np

from simstudy import Draw, Estimate


def samples(rng, sizes=(10, 30), sd_ratio=1.0, shift=0.0):
    """The smaller sample, a, has `sd_ratio` times the standard deviation of the larger."""
    a, b = sd_ratio * rng.normal(size=sizes[0]), shift + rng.normal(size=sizes[1])
    return Draw({"a": a, "b": b}, truth={"shift": shift})


def student(a, b):
    df = len(a) + len(b) - 2
    pooled = (len(a) * a.var() + len(b) * b.var()) / df
    return Estimate(b.mean() - a.mean(), np.sqrt(pooled / len(a) + pooled / len(b)), df=df)


def welch(a, b):
    u, v = a.var(ddof=1) / len(a), b.var(ddof=1) / len(b)
    df = (u + v) ** 2 / (u**2 / (len(a) - 1) + v**2 / (len(b) - 1))
    return Estimate(b.mean() - a.mean(), np.sqrt(u + v), df=df)
