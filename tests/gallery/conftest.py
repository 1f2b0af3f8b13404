from functools import cache

import pandas as pd
import pytest

from simstudy.gallery.output import write_figures


@pytest.fixture(scope="session")
def plotted(tmp_path_factory):
    """A function from a figure's name to its CSV, as a table for each series."""

    @cache
    def series(name, data=None):
        out = tmp_path_factory.mktemp(name)
        assert list(write_figures([name], out, data)) == [(name, [])]
        numbers = pd.read_csv(out / f"{name}.csv")
        return {key: rows.dropna(axis=1, how="all") for key, rows in numbers.groupby("series")}

    return series
