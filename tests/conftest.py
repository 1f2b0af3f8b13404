import itertools
import os
from pathlib import Path

import pytest
from threadpoolctl import threadpool_limits

import simstudy

BESIDE_THE_CHECKOUT = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def reference():
    """A function from a name to the path of a public data set, or of another program's output."""
    folder = Path(os.environ.get("SIMSTUDY_REFERENCE_DATA", BESIDE_THE_CHECKOUT / "data")).resolve()

    def find(name):
        if not (folder / name).exists():
            required = os.environ.get("CI") == "true" and BESIDE_THE_CHECKOUT.exists()
            (pytest.fail if required else pytest.skip)(f"no reference file {name}")
        return folder / name

    return find


@pytest.fixture(scope="session", autouse=True)
def one_thread():
    """The tests run side by side, so more BLAS threads would only contend."""
    with threadpool_limits(1):
        yield


@pytest.fixture
def here(tmp_path, monkeypatch):
    """An empty folder to work in."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def run(here):
    """`simstudy.run` in this process, without the plot, and in a new folder unless given one."""
    folders = (here / f"out{number}" for number in itertools.count())

    def run(*words, out=None, jobs=1, **values):
        return simstudy.run(*words, out=out or next(folders), jobs=jobs, plot=False, **values)

    return run
