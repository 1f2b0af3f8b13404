"""A fault of numba's cache or settings must never look like a failure of an estimator."""

import os
import subprocess
import sys

import pytest

KERNEL = """
from simstudy.solvers.compiler import compiled, inner

@inner
def square(x):
    return x * x

@compiled
def hypotenuse(a, b):
    return (square(a) + square(b)) ** 0.5
"""
USE = "from kernel import hypotenuse as h; print(h(3.0, 4.0), 'cached' * len(h.stats.cache_hits))"


@pytest.fixture
def start(tmp_path):
    (tmp_path / "kernel.py").write_text(KERNEL)

    def start(code=USE, **settings):
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")} | settings
        command = [sys.executable, "-W", "error", "-c", code]
        return subprocess.Popen(
            command, cwd=tmp_path, env=environment, stdout=subprocess.PIPE, text=True
        )

    return start


def output(process):
    text = process.communicate()[0].strip()
    assert process.returncode == 0
    return text


def flipped(content):
    at = content.index(b"\x7fELF" if b"\x7fELF" in content else b"hypotenuse") + 100
    return content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :]


@pytest.mark.parametrize(
    ("suffix", "damage"),
    [("nbi", lambda _: b""), ("nbc", lambda content: content[:999]), ("nbc", flipped)],
    ids=["empty index", "truncated code", "flipped bit"],
)
def test_a_damaged_cache_heals(start, tmp_path, suffix, damage):
    assert output(start()) == "5.0"
    (file,) = tmp_path.rglob(f"*.{suffix}")
    file.write_bytes(damage(file.read_bytes()))
    assert output(start()) == "5.0"
    assert output(start()) == "5.0 cached"


def test_a_cache_that_cannot_be_written_costs_only_time(start, tmp_path):
    output(start())
    for file in list(tmp_path.rglob("*.nb[ic]")):
        file.unlink()
        file.mkdir()
    assert output(start()) == "5.0"


def test_one_process_compiles_for_all(start):
    processes = [start() for _ in range(3)]
    assert sorted(map(output, processes)) == ["5.0", "5.0 cached", "5.0 cached"]


def test_a_disabled_compiler_stops_the_run_with_its_remedy(start):
    code = """
import simstudy
from simstudy.core.errors import RunError
try:
    simstudy.Lasso(1.0).fit([[1], [2], [4]], [1, 2, 3])
except RunError as error:
    print(error)
"""
    assert "Unset the environment variable NUMBA_DISABLE_JIT" in output(
        start(code, NUMBA_DISABLE_JIT="1")
    )
