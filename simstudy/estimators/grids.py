"""Grids of penalties, and two ways to add to one until it holds a criterion's minimum."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from simstudy.core.arrays import Vector, as_vector
from simstudy.core.errors import InputError
from simstudy.core.fits import Curve

Score = Callable[[Vector], Curve]
MOST_DECADES = 12  # by which a grid is made longer; beyond them a penalty is round-off
_BETWEEN = [np.arange(1, points + 1) / (points + 1) for points in (16, 8)]


def falling(penalties: Any) -> Vector:
    """Return a user's penalties, each once, from the largest down."""
    values = sorted(set(as_vector(penalties, "penalties").tolist()), reverse=True)
    if values[-1] < 0:
        raise InputError("penalties holds a negative value, but each should be 0 or more.")
    return np.array(values)


def lengthened(grid: Vector, factor: float) -> Vector:
    """Continue a log-spaced grid at its own spacing, until its end is `factor` times lower."""
    step = math.log10(grid[0] / grid[1])
    points = math.ceil(min(math.log10(factor), MOST_DECADES) / step - 1e-6)
    return np.append(grid, grid[-1] * 10 ** (-step * np.arange(1, points + 1)))


def continued_downwards(score: Score, grid: Vector) -> Curve:
    """Return the curve on a log-spaced grid, which goes on at its spacing while its end is best."""
    curve, floor = score(grid), 2 * 10.0**-MOST_DECADES * grid[0]
    while curve.best == len(curve.values) - 1 and curve.settings[-1] > floor:
        curve = _joined([curve, score(curve.settings[-1] / grid[0] * grid[1:])])
    return curve


def refined(score: Score, grid: Vector) -> Curve:
    """Return the curve of a smooth criterion, with points added until its minimum is pinned."""
    pieces = [score(grid)]
    around = slice(max(pieces[0].best - 1, 0), pieces[0].best + 2)
    near = dict(zip(grid[around].tolist(), pieces[0].values[around].tolist(), strict=True))
    for shares in (*_BETWEEN, None):
        penalties = sorted(near, reverse=True)
        best = penalties.index(min(penalties, key=near.__getitem__))
        if best in (0, len(penalties) - 1):
            break
        three = penalties[best - 1 : best + 2]
        high, middle, low = np.log(three).tolist()
        if shares is None:  # the vertex of the parabola through the best three
            before, after = near[three[0]] - near[three[1]], near[three[2]] - near[three[1]]
            up, down = high - middle, middle - low
            bend = 2 * (up * after + down * before)
            if not 0 < bend < math.inf:
                break
            added = np.exp([middle + (up**2 * after - down**2 * before) / bend])
        else:
            added = np.exp(high + (low - high) * shares)
        pieces.append(score(added))
        points = zip(added.tolist(), pieces[-1].values.tolist(), strict=True)
        # A point that repeats the middle one, to round-off, would leave the parabola to chance.
        near.update({at: value for at, value in points if abs(at / three[1] - 1) > 1e-12})
    return _joined(pieces)


def _joined(pieces: list[Curve]) -> Curve:
    penalties = np.concatenate([piece.settings for piece in pieces])
    order = (-penalties).argsort(kind="stable")
    penalties = penalties[order]
    if (repeated := penalties[1:] == penalties[:-1]).any():
        kept = np.append(True, ~repeated)
        penalties, order = penalties[kept], order[kept]
    values = np.concatenate([piece.values for piece in pieces])[order]
    errors = [piece.se for piece in pieces if piece.se is not None]
    return Curve(penalties, values, np.concatenate(errors)[order] if errors else None)
