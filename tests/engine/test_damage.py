"""No damaged file gives a wrong number, and no user's file is lost."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from numpy.testing import assert_allclose

import simstudy
from simstudy import InputError
from simstudy.store.folder import write_files

STORED = Path(__file__).parent / "stored"


@pytest.mark.parametrize("pattern", ["store/*/*.parquet", "runs/*.parquet", "manifest.json"])
def test_no_flipped_byte_gives_a_wrong_number_or_a_traceback(run, here, pattern):
    words = "dgp=sparse", "dgp.p=5", "estimator=[ols]", "replications=3"
    whole = run(*words, out="a")
    (file,) = (here / "a").glob(pattern)
    content = file.read_bytes()
    read = whole.replications if "store" in pattern else lambda: simstudy.load("a").summary
    sound, refused = read(), 0
    for place in range(len(content)):
        flipped = bytearray(content)
        flipped[place] ^= 1 << place % 8
        file.write_bytes(flipped)
        try:
            assert read().equals(sound)  # as after a change in the last digit of a JSON number
        except InputError:
            refused += 1
        if place % (len(content) // 4) == 0:
            assert run(*words, out="a").summary.equals(whole.summary)
            assert file.exists()
    assert refused >= 0.99 * len(content)


@pytest.mark.parametrize("name", ["scenario", "estimator", "replication", "warning", "a[1]"])
def test_a_metric_cannot_take_the_name_of_a_column(run, name):
    with pytest.raises(InputError, match="is taken"):
        run(dgp="sparse", metrics={name: lambda estimate, truth: 1})


def test_a_metric_keeps_any_other_name(run):
    names = "group_sum", "status", "prediction_risk", "median_penalty", "coverage", "model_size"
    metrics = {name: lambda estimate, truth: 7 for name in names}
    results = run(dgp="sparse", estimator=["ridge"], metrics=metrics, replications=5)
    values = results.summary.set_index("metric").value
    assert values.index.is_unique and (values[list(names)] == 7).all()
    assert (results.replications()[list(names)] == 7).all(axis=None)
    assert not any(results.metrics[name].measure for name in names)


def test_only_an_unchanged_file_of_ours_is_replaced_or_removed(tmp_path):
    names = "kept", "edited", "t/dropped", "t/edited and dropped"
    write_files(tmp_path, dict.fromkeys(names, b"old"), "report")
    write_files(tmp_path, {"other": b"old"}, "another group")
    theirs = "edited", "t/edited and dropped", "theirs"
    for name in theirs:
        (tmp_path / name).write_bytes(b"mine")
    shutil.copy(tmp_path / "kept", tmp_path / "t/copy")
    left = write_files(tmp_path, dict.fromkeys(("kept", "edited", "theirs"), b"new"), "report")
    assert sorted(left) == [tmp_path / name for name in theirs]
    files = (path for path in tmp_path.rglob("[!.]*") if path.is_file())
    assert {path.relative_to(tmp_path).as_posix(): path.read_bytes() for path in files} == {
        **dict.fromkeys(theirs, b"mine"),
        "kept": b"new",
        "other": b"old",
        "t/copy": b"old",
    }


def test_an_edited_summary_is_left_and_named(run, here, capsys):
    run("dgp=normal_means", out="a", replications=5)
    (here / "a/summary.csv").write_text("my notes")
    run("dgp=normal_means", out="a", replications=6)
    assert (here / "a/summary.csv").read_text() == "my notes"
    assert "summary.csv was edited" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["format-1", "format-2"])
def test_a_stored_study_opens_whole_also_after_a_new_run_in_its_folder(run, here, name):
    folder = shutil.copytree(STORED / name, here / "copy")
    saved, earlier = pd.read_csv(folder / "summary.csv"), next(folder.glob("runs/*.json"))
    for path in folder, earlier:
        results = simstudy.load(path)
        pd.testing.assert_frame_equal(results.summary[list(saved)].reset_index(drop=True), saved)
        fits = results.replications().groupby(["scenario", "estimator"], sort=False)
        assert_allclose(fits.wmse.mean(), saved.query("metric == 'wmse'").value)
        assert_allclose(fits["error[1]"].mean(), saved.query("metric == 'bias[1]'").value)
        covered = fits["covered[1]"].mean().dropna()
        assert_allclose(covered, saved.query("metric == 'coverage[1]'").value)
        ratio = saved.query("metric == 'wmse_ratio' and estimator == 'ols'").value.item()
        assert_allclose(results.paired("ols", "lasso_cv").ratio.value, ratio)
        assert results.skips.estimator.tolist() == ["ols"]
        assert results.failures.message.str.contains("unlucky").tolist() == [True, True]
        assert results.replications().failure.count() == results.failures.failures.sum()
        results.report()
        assert "Does a stored study still open?" in (folder / "report.html").read_text("utf-8")
        new = run("dgp=normal_means", out=folder, replications=5)
        assert len(pd.read_csv(folder / "summary.csv")) == len(new.summary)
