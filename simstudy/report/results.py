"""A finished study, with the ways to show it."""

import os

from simstudy.store.results import StoredResults


class Results(StoredResults):
    """A finished study."""


def load(path: str | os.PathLike[str]) -> Results:
    """Open a results folder, or an earlier run in it by its file runs/<id>.json."""
    return Results.open(path)
