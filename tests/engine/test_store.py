import errno
import json
import shutil
from pathlib import Path

import pytest
from numpy.testing import assert_allclose

import simstudy
from simstudy import InputError, RunError
from simstudy.store.folder import claimed

STORED = Path(__file__).parent / "stored" / "format-1"
METHODS = """
import numpy as np

SHRINK = 0.5

def note(name):
    with open("calls.log", "a") as log:
        log.write(name)

def first(X, y):
    note("1")
    return SHRINK * np.linalg.lstsq(X, y)[0]

def second(X, y):
    note("2")
    return X.T @ y / len(y)
"""
STUDY = """
estimator:
  - first: {_target_: methods.first}
  - second: {_target_: methods.second}
"""


@pytest.fixture
def calls(here):
    """Writes a study of two logged methods. Gives how often each was called since the last look."""
    (here / "methods.py").write_text(METHODS)
    (here / "study.yaml").write_text(STUDY)

    def calls():
        log = here / "calls.log"
        text = log.read_text() if log.exists() else ""
        log.unlink(missing_ok=True)
        return text.count("1"), text.count("2")

    return calls


def assert_close(first, second):
    for column in "value", "mcse":
        assert_allclose(first.summary[column], second.summary[column], rtol=1e-10, atol=1e-14)


def test_more_replications_fit_only_the_new_ones(run, calls):
    run("study.yaml", out="a", replications=200)
    assert calls() == (202, 202)  # the first draw is fitted twice more, to see that it repeats
    extended = run("study.yaml", out="a", replications=1000)
    assert calls() == (804, 804)  # with the spot check
    assert (extended.computed, extended.reused) == (1600, 400)
    assert_close(extended, run("study.yaml", replications=1000))


@pytest.mark.parametrize(
    "words", ["dgp=normal_means", "dgp=sparse dgp.fixed_x=true estimator=[ols,ridge]"]
)
def test_a_block_can_be_extended_from_its_middle_or_asked_for_in_part(run, words):
    for count in 230, 30_001, 75, 30_001:
        assert_close(
            run(*words.split(), out="a", replications=count),
            run(*words.split(), replications=count),
        )


@pytest.mark.parametrize("jobs", [1, 2])
def test_editing_a_method_refits_it_alone_and_keeps_the_old_numbers(run, calls, here, jobs):
    old = run("study.yaml", out="a", replications=20, jobs=jobs)
    calls()
    (here / "methods.py").write_text("# A comment changes nothing.\n" + METHODS)
    assert run("study.yaml", out="a", replications=20, jobs=jobs).computed == 0
    calls()
    (here / "methods.py").write_text(METHODS.replace("0.5", "0.9"))
    new = run("study.yaml", out="a", replications=20, jobs=jobs)
    assert calls() == (22, 4)
    assert new.summary.equals(run("study.yaml", replications=20).summary)
    reopened = simstudy.load(f"a/runs/{old.manifest['run']}.json")
    assert reopened.summary.equals(old.summary) and not new.summary.equals(old.summary)
    assert len(reopened.replications(estimator="first")) == 20


def test_new_grid_points_and_estimators_are_all_that_is_computed(run):
    run("dgp.p=5,6", "estimator=[ols]", out="a", replications=10)
    more = run("dgp.p=7,6,5", "estimator=[ridge,ols]", out="a", replications=10)
    assert (more.computed, more.reused) == (40, 20)
    for change in "seed=2", "dgp.sigma=2", "estimator.ols.intercept=false":
        assert run("dgp.p=5", "estimator=[ols]", change, out="a", replications=10).reused == 0


def test_a_changed_data_file_is_not_reused(run, here):
    rows = [f"{i},{i * i % 7},{i * i % 11}" for i in range(30)]
    words = [
        "dgp=sparse",
        "dgp.x=data_file",
        "dgp.x.path=x.csv",
        "dgp.beta.s=2",
        "estimator=[ols]",
        "replications=5",
    ]
    for last, reused in [("1,2,3", 0), ("1,2,3", 5), ("1,2,4", 0)]:
        (here / "x.csv").write_text("\n".join(["a,b,c", *rows, last]))
        assert run(*words, out="a").reused == reused


@pytest.mark.parametrize(
    "spoil", [lambda b: b[: len(b) // 2], lambda b: b"", lambda b: b[:90] + b"spoilt" + b[96:]]
)
def test_a_damaged_shard_is_noticed_and_recomputed(run, spoil):
    whole = run("estimator=[ols,ridge]", "dgp=sparse", out="a", replications=30)
    shard = next(Path("a/store").glob("*/*.parquet"))
    shard.write_bytes(spoil(shard.read_bytes()))
    with pytest.raises(InputError, match="damaged"):
        whole.replications()
    mended = run("estimator=[ols,ridge]", "dgp=sparse", out="a", replications=30)
    assert mended.computed == 30 and mended.summary.equals(whole.summary)


def test_a_full_disk_stops_the_run_and_the_same_command_carries_on(run, monkeypatch):
    words, write, room = ("dgp.p=5,6,7", "estimator=[ols]"), Path.write_bytes, iter(range(2))

    def write_until_full(path, content):
        if next(room, None) is None:
            write(path, b"half")
            raise OSError(errno.ENOSPC, "No space left on device", str(path))
        write(path, content)

    with monkeypatch.context() as patch, pytest.raises(RunError, match="No space left"):
        patch.setattr(Path, "write_bytes", write_until_full)
        run(*words, out="a", replications=10)
    resumed = run(*words, out="a", replications=10)
    assert resumed.reused and resumed.summary.equals(run(*words, replications=10).summary)


def test_a_folder_in_use_or_holding_other_files_is_refused(run, here):
    with claimed(here / "busy", "run"), pytest.raises(InputError, match="Another simstudy"):
        run("dgp=normal_means", out="busy")
    (here / "theirs").mkdir()
    (here / "theirs" / "summary.csv").write_text("mine")
    for out in "theirs", "theirs/summary.csv":
        with pytest.raises(InputError, match="--out"):
            run("dgp=normal_means", out=out)
    assert [path.read_text() for path in (here / "theirs").iterdir()] == ["mine"]


def test_a_newer_or_broken_or_absent_manifest_is_explained(here):
    manifest = shutil.copytree(STORED, here / "copy") / "manifest.json"
    content = json.loads(manifest.read_text())
    for text, message in [
        (json.dumps(content | {"format": 3}), "newer simstudy"),
        (json.dumps(content | {"run": "../../x"}), "damaged"),
        ("{", "damaged"),
    ]:
        manifest.write_text(text)
        with pytest.raises(InputError, match=message):
            simstudy.load("copy")
    with pytest.raises(InputError, match="no finished study"):
        simstudy.load("nowhere")


def test_estimates_are_read_from_the_shards_of_a_longer_run(run):
    words = "dgp=sparse", "estimator=ols", "weight=identity"
    whole = run(*words, "replications=40", out="a").estimates("ols")
    fewer = run(*words, "replications=17", "keep_estimates=true", out="a")
    assert fewer.computed == 0 and fewer.estimates("ols").equals(whole[:17])
    with pytest.raises(InputError, match="keep_estimates=true"):
        run(*words, "replications=5", "keep_estimates=false").estimates("ols")


def test_fitting_again_for_a_standard_error_leaves_the_shorter_run_whole(run):
    words = "dgp=sparse", "estimator=ols"
    first = run(*words, "replications=2", out="a")
    before = first.replications()
    run(*words, "replications=4", "coefficients=[1]", out="a", jobs=2)
    assert first.replications().equals(before)
