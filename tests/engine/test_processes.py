"""Real processes, really killed."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
import pytest

pytestmark = pytest.mark.skipif(os.name != "posix", reason="these use POSIX signals")

# The files named here let a test hold a run at a known point, without changing any result.
METHODS = """
import os
import signal
import time
from pathlib import Path

import numpy as np

def slow(X, y, folder):
    time.sleep(0.004)
    if Path(folder, "hold").exists() and any(Path(folder).glob("out/store/*/*.parquet")):
        Path(folder, f"held-{os.getpid()}").touch()
        while Path(folder, "hold").exists():
            time.sleep(0.02)
    return np.linalg.lstsq(X, y)[0]

def deadly(X, y):
    if X[0, 0] > 0.5:
        os.kill(os.getpid(), signal.SIGKILL)
    return X[0]
"""


@pytest.fixture
def study(here, run):
    """Writes the study, and gives the summary.csv of an undisturbed run."""
    (here / "mine").mkdir()
    (here / "mine/methods.py").write_text(METHODS)
    (here / "mine/study.yaml").write_text(
        "replications: 300\nestimator:\n- ols\n"
        f"- slow: {{_target_: methods.slow, folder: '{here}'}}"
    )
    summary = (run("mine/study.yaml").folder / "summary.csv").read_bytes()
    (here / "hold").touch()
    yield summary
    (here / "hold").unlink(missing_ok=True)


def start(*words):
    command = [sys.executable, "-m", "simstudy", "run", "mine/study.yaml", "plot=false", *words]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return psutil.Popen([*command, "--jobs", "2", "--out", "out"], start_new_session=True, **pipes)


def until(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


def held_worker(folder):
    return int(until(lambda: next(folder.glob("held-*"), None)).name.removeprefix("held-"))


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("name", ["SIGKILL", "SIGTERM", "SIGINT"])
def test_a_stopped_run_leaves_no_process_and_carries_on(study, here, run, name):
    parent = start()
    held_worker(here)
    family = parent.children(recursive=True)
    # Ctrl-C goes to the whole group; the others go to the parent alone.
    (os.killpg if name == "SIGINT" else os.kill)(parent.pid, getattr(signal, name))
    until(lambda: all(map(has_ended, family)))
    output = parent.communicate()[0]
    assert not list(Path(tempfile.gettempdir()).glob(f"simstudy-worker-{parent.pid}-*"))
    if name != "SIGKILL":
        assert parent.returncode == 130 and "Traceback" not in output
    (here / "hold").unlink()
    resumed = run("mine/study.yaml", out="out")
    assert resumed.reused and resumed.computed
    assert (here / "out/summary.csv").read_bytes() == study


def test_a_killed_workers_task_is_retried(study, here):
    parent = start()
    os.kill(held_worker(here), signal.SIGKILL)
    family = parent.children(recursive=True)
    (here / "hold").unlink()
    output = parent.communicate()[0]
    assert parent.returncode == 0, output
    assert (here / "out/summary.csv").read_bytes() == study
    until(lambda: all(map(has_ended, family)))


def test_a_method_that_keeps_killing_workers_is_named(here):
    (here / "mine").mkdir()
    (here / "mine/methods.py").write_text(METHODS)
    (here / "mine/study.yaml").write_text(
        "dgp: {_target_: dgps.tiny}\nreplications: 4\nestimator:\n"
        "- fine: {_target_: dgps.zero}\n- deadly: {_target_: methods.deadly}"
    )
    (here / "mine/dgps.py").write_text(
        "def tiny(rng): return [[1.0], [2.0]], rng.normal(size=2), [1]\ndef zero(X, y): return [0]"
    )
    parent = start()
    output = parent.communicate()[0]
    assert parent.returncode == 1 and "Traceback" not in output
    assert "whenever it runs deadly on replication" in output and "simstudy replay" in output


def test_dask_gives_the_same_summary_though_a_worker_is_killed(study, here):
    distributed = pytest.importorskip("distributed")
    local = {"dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs=local,
        worker_dashboard_address=local["dashboard_address"],
    ) as cluster:
        parent = start("backend=dask", f"backend.address={cluster.scheduler_address}")
        worker = psutil.Process(held_worker(here))
        assert worker.parent() in psutil.Process().children()
        worker.parent().kill()
        (here / "hold").unlink()
        output = parent.communicate()[0]
    assert parent.returncode == 0, output
    assert (here / "out/summary.csv").read_bytes() == study


def test_dask_starts_its_own_cluster_whose_workers_end_with_the_parent(study, here):
    pytest.importorskip("distributed")
    parent = start("backend=dask")
    held_worker(here)
    family = parent.children(recursive=True)
    sockets = [s for process in (parent, *family) for s in process.net_connections()]
    assert {s.laddr.ip for s in sockets if s.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
    parent.kill()
    until(lambda: all(map(has_ended, family)))
    parent.communicate()


def test_ten_times_the_replications_need_no_more_memory(here):
    # A process inherits its parent's peak, so a small one stands between pytest and the run.
    measure = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], check=True, capture_output=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )

    def peak(count):
        words = f"dgp=normal_means estimator=james_stein replications={count} plot=false --jobs 1"
        command = [sys.executable, "-m", "simstudy", "run", *words.split(), "--out", str(count)]
        return int(subprocess.check_output([sys.executable, "-c", measure, *command]))

    assert peak(10**7) <= 1.2 * peak(10**6)
