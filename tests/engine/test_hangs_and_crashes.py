import os
import signal
import subprocess
import sys
import threading
import time

import pytest

import simstudy
from simstudy import InputError, RunError
from simstudy.engine.memory import memory_limit
from simstudy.engine.pool import worker_count

METHODS = """
import ctypes, os, re, time
from pathlib import Path
import numpy as np

def is_unlucky(X):
    return X[0, 0] > 1.2

def hangs(X, y):
    if is_unlucky(X) and Path("stuck").exists():
        Path("hanging").touch()
        re.match("(a+)+b", "a" * 99)  # which holds the interpreter, and heeds no signal
    return X[0]

def exits(X, y):
    return os._exit(9) if is_unlucky(X) else X[0]

def segfaults(X, y):
    return ctypes.string_at(0) if is_unlucky(X) else X[0]

def loads(X, y):
    import numba
    __import__("slow_" + "module")
    return X[0] * numba.njit(lambda: np.linalg.norm(np.sort(np.ones(3))))()
"""
UNLUCKY = [
    r for r in range(40) if simstudy.draw("dgp=sparse", "dgp.p=5", replication=r).X[0, 0] > 1.2
]


@pytest.fixture
def study(here):
    def write(name):
        (here / "methods.py").write_text(METHODS)
        (here / "stuck").touch()
        entries = f"[ols, {name}: {{_target_: methods.{name}}}]"
        (here / "s.yaml").write_text(f"dgp.p: 5\nreplications: 40\nestimator: {entries}")
        return "s.yaml"

    return write


def command(*words):
    return [sys.executable, "-m", "simstudy", "run", *words, "plot=false"]


def test_a_timeout_records_a_failure_and_is_tried_again_when_raised(run, study, here, capsys):
    results = run(study("hangs"), out="a", timeout=0.3, jobs=2)
    fits = results.replications().query("failure.notna()")
    assert UNLUCKY and fits.replication.tolist() == UNLUCKY and set(fits.estimator) == {"hangs"}
    assert "timeout of 0.3 s" in results.failures.message.item()
    (here / "stuck").unlink()
    assert run("s.yaml", out="a", timeout=0.3).computed == 0
    raised = run("s.yaml", out="a", timeout=60)
    assert raised.computed == len(UNLUCKY) and "at a lower timeout" in capsys.readouterr().err
    assert raised.summary.equals(run("s.yaml").summary)
    assert results.replications().failure.count() == len(UNLUCKY)  # the earlier run is as it was


def test_importing_and_compiling_do_not_count_towards_a_timeout(run, study, here):
    (here / "slow_module.py").write_text("import time; time.sleep(1.5)")
    assert run(study("loads"), timeout=0.7, replications=2).failures.empty


@pytest.mark.skipif(os.name != "posix", reason="it sends a POSIX signal")
def test_ctrl_c_names_the_fit_that_is_taking_long(study, here):
    process = subprocess.Popen(command(study("hangs"), "--jobs", "1"), stderr=subprocess.PIPE)
    while process.poll() is None and not (here / "hanging").exists():
        time.sleep(0.05)
    time.sleep(4)  # a fit is named after two seconds
    process.send_signal(signal.SIGINT)
    said = process.communicate()[1].decode()
    assert "hangs has taken" in said and f"on replication {UNLUCKY[0]}." in said
    assert process.returncode == 130 and "Traceback" not in said


@pytest.mark.parametrize(
    ("name", "words"),
    [("segfaults", "--jobs 1"), ("exits", "--jobs 1"), ("exits", "backend=dask --jobs 2")],
)
def test_a_crash_is_named_with_its_draw(study, name, words):
    if name == "segfaults" and os.name == "nt":
        pytest.skip("ctypes turns it into an exception")
    done = subprocess.run(command(study(name), *words.split()), capture_output=True, text=True)
    assert done.returncode == 1 and len(done.stderr.splitlines()) == 2, done.stderr
    assert int(done.stderr.split(f"runs {name} on replication ")[1].split(":")[0]) in UNLUCKY


def test_a_fault_of_the_machine_stops_the_run_and_is_not_stored(run, monkeypatch):
    def method(X, y):
        if "BROKEN" in os.environ:
            raise RunError("The compiler is broken.")
        return X[0]

    words = {"dgp": "sparse", "estimator": [method], "replications": 4, "out": "a"}
    with monkeypatch.context() as patch, pytest.raises(RunError, match="compiler is broken"):
        patch.setenv("BROKEN", "1")
        run(**words)
    assert run(**words).failures.empty


def test_code_that_cannot_travel_runs_in_this_process_with_one_job(run):
    lock = threading.Lock()

    def method(X, y):
        with lock:
            return X[0]

    words = {"dgp": "sparse", "estimator": [method], "replications": 4, "out": "a"}
    with pytest.raises(InputError, match="--jobs 1"):
        run(**words, jobs=2)
    assert [run(**words).computed for _ in "12"] == [4, 0]


@pytest.mark.parametrize(
    ("membership", "file"),
    [
        ("0::/", "memory.max"),
        ("0::/slurm/job_7/step_0", "slurm/job_7/memory.max"),
        ("9:cpu:/x\n4:memory:/docker/abc", "memory/memory.limit_in_bytes"),
    ],
)
def test_a_containers_memory_limit_is_found(tmp_path, membership, file):
    files = {"sys/fs/cgroup/memory.max": "max", f"sys/fs/cgroup/{file}": "500000000\n"}
    for name, content in (files | {"proc/self/cgroup": membership}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    assert memory_limit(tmp_path) == 5e8


def test_a_slurm_jobs_memory_limits_the_workers(monkeypatch):
    monkeypatch.setattr("joblib.cpu_count", lambda: 64)
    assert worker_count(None, 1e7) == 64
    monkeypatch.setenv("SLURM_MEM_PER_CPU", "100")
    monkeypatch.setenv("SLURM_CPUS_ON_NODE", "2")
    assert memory_limit() == 200 * 2**20 and worker_count(None, 1e7) < 21


def test_a_disabled_compiler_is_reported_and_not_stored(run):
    words = "dgp=sparse", "dgp.x=independent", "estimator=lasso", "replications=2"
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    done = subprocess.run(command(*words, "--out", "a"), env=environment, capture_output=True)
    assert done.returncode == 1 and b"Unset the environment variable" in done.stderr
    assert run(*words, out="a").failures.empty


def test_each_timeout_of_a_sweep_fails_its_own_draws(run):
    def slow(X, y):
        time.sleep(0.6)
        return X[0]

    results = run(dgp="sparse", estimator=[slow], replications=2, grid={"timeout": [0.05, 600]})
    assert list(results.summary.query("metric == 'wmse'").failures) == [2, 0]
