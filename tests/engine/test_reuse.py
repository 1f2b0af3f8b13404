"""A stored number is reused only if a fresh folder would give it too."""

import gzip
import importlib
import os
import shutil
import site
import sqlite3
import sys
import textwrap
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import simstudy
from simstudy.cli.main import main
from simstudy.engine import file_reads
from simstudy.engine.runner import run_study
from simstudy.engine.study import Scenario, Study

HEAD = """
import collections, configparser, dataclasses, enum, glob, importlib, json, os, pickle, re
import runpy, sqlite3, subprocess, sys, time, types
from functools import *
from pathlib import Path
import numpy as np, pandas as pd
HERE = Path(__file__).parent
WORD = re.compile("a+")

def ols(X, y, c=1):
    return np.linalg.lstsq(X, y)[0] * c

def untouched(X, y):
    return ols(X, y, len(WORD.findall("aa")))
"""


def text(path):
    def write(c):
        Path(path).expanduser().parent.mkdir(parents=True, exist_ok=True)
        Path(path).expanduser().write_text(str(c))

    return write


def database(c):
    with closing(sqlite3.connect("c.db")) as connection, connection:
        connection.executescript(f"drop table if exists t; create table t as select {c} as c")


def link(c):
    text(f"target{c}")(c)
    Path("link").unlink(missing_ok=True)
    Path("link").symlink_to(f"target{c}")


def same_size_and_time(c):
    text("stamped")(f"{c:.1f}")
    os.utime("stamped", (1e9, 1e9))


# An expression for c, and how it is changed outside the code.
OUTSIDE = {
    "joined": ("np.loadtxt(Path('data') / 'c.csv')", text("data/c.csv")),
    "here": ("np.loadtxt(HERE / 'c.csv')", text("c.csv")),
    "txt": ("float(open('c.txt').read())", text("c.txt")),
    "home": ("pd.read_csv('~/c.csv', header=None).iloc[0, 0]", text("~/c.csv")),
    "gz": (
        "np.loadtxt('c.csv.gz')",
        lambda c: Path("c.csv.gz").write_bytes(gzip.compress(b"%f" % c)),
    ),
    "globbed": ("np.loadtxt(glob.glob('many/*')[0])", text("many/c")),
    "variable": ("float(os.environ['C'])", lambda c: os.environ.update(C=str(c))),
    "npy": ("np.load('c.npy')", lambda c: np.save("c.npy", c)),
    "mapped": ("np.load('m.npy', mmap_mode='r')[0]", lambda c: np.save("m.npy", [c])),
    "parquet": (
        "pd.read_parquet('c.pq').c[0]",
        lambda c: pd.DataFrame({"c": [c]}).to_parquet("c.pq"),
    ),
    "sql": ("sqlite3.connect('c.db').execute('select c from t').fetchone()[0]", database),
    "listing": ("1 / len(os.listdir('listed'))", lambda c: text(f"listed/{c}")("")),
    "exists": ("0.5 if Path('flag').exists() else 1", lambda c: c < 1 and text("flag")("")),
    "size": ("Path('sized').stat().st_size / 2", lambda c: text("sized")("x" * int(2 * c))),
    "stamped": ("float(Path('stamped').read_text())", same_size_and_time),
    "rare": ("float(open('rare').read()) if y[0] > 5 else 1", text("rare")),
}
if os.name == "posix":
    OUTSIDE["linked"] = ("np.loadtxt('link')", link)
    OUTSIDE["program"] = ("float(subprocess.check_output(['cat', 'piped']))", text("piped"))
# Code that defines NAME, in which C is edited.
INSIDE = {
    "wrapped": "NAME = update_wrapper(partial(ols, c=C), ols)",
    "attribute": "def NAME(X, y): return ols(X, y, NAME.c)\nNAME.c = C",
    "enumerated": "class E(enum.Enum):\n c = C\ndef NAME(X, y): return ols(X, y, E.c.value)",
    "namespace": "N = types.SimpleNamespace(c=C)\ndef NAME(X, y): return ols(X, y, N.c)",
    "evaluated": "def NAME(X, y): return ols(X, y, eval('C'))",
    "dispatched": "@singledispatch\ndef g(x): return 0\ng.register(int, lambda x: C)\n"
    "def NAME(X, y): return ols(X, y, g(1))",
    "vectorised": "v = np.vectorize(lambda b: b * C)\ndef NAME(X, y): return v(ols(X, y))",
    "defaulted": "D = collections.defaultdict(lambda: C)\ndef NAME(X, y): return ols(X, y, D[0])",
    "callable": "class K:\n def __call__(s, X, y): return ols(X, y, C)\nNAME = K()",
    "bound": "class B:\n def f(s, X, y): return ols(X, y, s.c)\nb = B(); b.c = C\nNAME = b.f",
    "rare_branch": "def NAME(X, y): return ols(X, y, C if y[0] > 5 else 1)",
}


@pytest.fixture
def study(here, monkeypatch):
    """Writes a module, and a study of those of its functions that are named."""
    for name in "HOME", "USERPROFILE":
        monkeypatch.setenv(name, str(here / "home"))
    monkeypatch.setenv("C", "1")

    def write(code, *names, more=""):
        (here / "methods.py").write_text(HEAD + textwrap.dedent(code))
        entries = "".join(f"\n- {name}: {{_target_: methods.{name}}}" for name in names)
        (here / "s.yaml").write_text(f"dgp.p: 5\nreplications: 40\n{more}\nestimator:{entries}")

    return write


def risks(results):
    return results.summary.query("metric == 'wmse'").set_index("estimator").value


def test_every_kind_of_edit_gives_what_a_fresh_folder_gives(run, study, capsys):
    def edit(c):
        code = [f"def {name}(X, y): return ols(X, y, {how})" for name, (how, _) in OUTSIDE.items()]
        for name, source in INSIDE.items():
            code.append(source.replace("C", str(c)).replace("NAME", f"{name}_"))
        for _, change in OUTSIDE.values():
            change(c)
        study("\n".join(code), "untouched", *OUTSIDE, *(f"{name}_" for name in INSIDE))

    edit(1)
    old = run("s.yaml", out="a")
    assert run("s.yaml", out="a").computed == 0 and old.failures.empty
    edit(0.5)
    capsys.readouterr()
    new = run("s.yaml", out="a")
    said = capsys.readouterr().err
    pd.testing.assert_frame_equal(new.summary, run("s.yaml").summary, check_exact=True)
    changed = risks(new) != risks(old)
    assert changed.drop("untouched").all() and not changed["untouched"]
    assert new.reused == 40 and said.count("Recomputing") == changed.sum()
    assert "Recomputing txt: c.txt has changed." in said
    assert "Recomputing variable: a spot check gave other numbers" in said
    assert "Recomputing wrapped_: its code or an option has changed." in said
    reopened = simstudy.load(f"a/runs/{old.manifest['run']}.json")
    means = reopened.replications().groupby("estimator").wmse.mean()
    assert_allclose(means[risks(old).index], risks(old))


def test_the_rare_edits_are_ones_that_a_spot_check_misses():
    first = [simstudy.draw("dgp=sparse", "dgp.p=5", replication=r).y[0] for r in range(4)]
    assert max(first) < 5


@pytest.mark.parametrize(
    "how",
    [
        "importlib.import_module('h').c",
        "runpy.run_path('h.py')['c']",
        "importlib.import_module('h').c if y[0] > 5 else 1",
    ],
)
def test_a_module_that_is_found_while_running_counts(run, study, here, how):
    study(f"def f(X, y): return ols(X, y, {how})", "f")
    seen = []
    for c in "1.0", "0.5":
        (here / "h.py").write_text(f"c = {c}")
        os.utime(here / "h.py", (1e9, 1e9))
        if c == "1.0":  # bytecode that Python would take for the second version's too
            importlib.import_module("py_compile").compile(str(here / "h.py"))
        seen.append(risks(run("s.yaml", out="a")).item())
    assert seen[0] != seen[1] == risks(run("s.yaml")).item()


def test_a_file_that_one_method_read_and_kept_counts_for_another(run, study, here):
    code = """
        @cache
        def load(): return float(open("c").read())
        def first(X, y): return ols(X, y, load())
        def second(X, y): return ols(X, y, load() if y[0] > 5 else 1)
        """
    study(code, "first", "second", "untouched")
    for c in "1", "0.5":
        (here / "c").write_text(c)
        results = run("s.yaml", out="a")
    assert results.reused == 40 and results.summary.equals(run("s.yaml").summary)


def test_scratch_files_do_not_defeat_reuse(run, study):
    code = """
        import tempfile
        def f(X, y):
            with tempfile.TemporaryDirectory() as folder:
                np.save(Path(folder, "X.npy"), X)
                return ols(np.load(Path(folder, "X.npy")), y)
        """
    study(code, "f")
    assert [run("s.yaml", out="a").computed for _ in "12"] == [40, 0]


def test_an_upgrade_of_a_package_with_no_version_counts(run, study, here, monkeypatch, capsys):
    """The user's site folder stands in for an installation, here and in the workers."""
    monkeypatch.setenv("PYTHONUSERBASE", str(here / "base"))
    monkeypatch.setattr(site, "USER_BASE", None)
    monkeypatch.setattr(site, "USER_SITE", None)
    monkeypatch.setattr(file_reads, "_homes", file_reads._homes.__wrapped__)
    folder = Path(site.getusersitepackages())

    def install(name, module, version, c):
        for old in folder.glob(f"{name}-*"):
            shutil.rmtree(old)
        info = folder / f"{name}-{version}.dist-info"
        text(info / "METADATA")(f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
        text(info / "top_level.txt")(module)
        text(folder / f"{module}.py")(f"def c(y): return {c} if y[0] > 5 else 1")

    install("some_tool", "tool", 1, 1)
    install("unused", "unused", 1, 1)
    monkeypatch.syspath_prepend(folder)
    study("import tool\ndef f(X, y): return ols(X, y, tool.c(y))", "f")
    old = run("s.yaml", out="a")
    install("unused", "unused", 2, 1)
    assert run("s.yaml", out="a").computed == 0
    install("some_tool", "tool", 2, 0.55)
    new = run("s.yaml", out="a")
    del sys.modules["tool"]
    assert "some_tool is no longer at version 1" in capsys.readouterr().err
    assert risks(old).item() != risks(new).item() == risks(run("s.yaml")).item()


def test_workers_keep_neither_an_old_cached_helper_nor_old_variables(run, study, monkeypatch):
    code = """
        @lru_cache
        def helper(): return {}
        def f(X, y): return np.full(5, helper() * float(os.environ["C"]))
        """
    for helper, variable in (1, 1), (2, 1), (2, 3):
        study(code.format(helper), "f")
        monkeypatch.setenv("C", str(variable))
        estimates = run("s.yaml", out="a", jobs=2).estimates("f")
        assert (estimates == helper * variable).all(axis=None)


def test_a_cached_helper_in_the_main_script_reaches_the_workers(run):
    scope = {"__name__": "__main__"}
    exec(
        "import functools\n@functools.cache\ndef c(): return 3\nf = lambda X, y: [c()] * 20", scope
    )
    results = run(dgp="sparse", estimator={"f": scope["f"]}, replications=4, jobs=2)
    assert (results.estimates("f") == 3).all(axis=None)


def test_outputs_that_do_not_repeat_are_named_and_the_rest_still_checked(run, study, monkeypatch):
    code = """
        OWN = np.random.default_rng(1)
        def timed(X, y):
            return {"beta": ols(X, y, float(os.environ["C"])), "seconds": time.perf_counter()}
        def unseeded(X, y): return np.random.default_rng().normal(size=5)
        def shared(X, y): return OWN.normal(size=5)
        """
    study(code, "timed", "unseeded", "shared", "untouched")
    for computed in 160, 0:
        results = run("s.yaml", out="a")
        timed, unseeded, shared = (note for note in results.notes if "spot check" in note)
        assert results.computed == computed and timed.startswith("In timed, seconds can differ")
        assert unseeded.startswith("unseeded") and shared.startswith("shared") and "rng" in shared
    monkeypatch.setenv("C", "0.5")
    assert run("s.yaml", out="a").computed == 40


def test_an_edit_to_what_a_metric_or_a_dgp_reads_counts(run, study, here):
    code = """
        def data(rng, p):
            X = rng.normal(size=(20, p))
            return X, X[:, 0] + float(os.environ["C"]) * rng.normal(size=20), np.eye(p)[0]
        def metric(estimate, truth): return float(open("m").read()) * estimate[0]
        """
    more = "dgp._target_: methods.data\nmetrics: {m: {_target_: methods.metric}}"
    study(code, "untouched", more=more)
    for m, c, computed in ("1", "1", 40), ("2", "1", 0), ("2", "3", 40):
        (here / "m").write_text(m)
        os.environ["C"] = c
        results = run("s.yaml", out="a")
        first = results.estimates("untouched")[1].mean()
        assert results.computed == computed
        assert_allclose(results.summary.query("metric == 'm'").value, float(m) * first)
    assert results.summary.equals(run("s.yaml").summary)


def test_a_finished_study_costs_under_one_call_in_a_hundred_whatever_is_measured(run, study, here):
    code = """
        import simstudy
        def f(X, y):
            with open("calls", "a") as log:
                log.write("x")
            return simstudy.OLS().fit(X, y)
        def residual(estimate, truth, data): return np.mean((data["y"] - data["X"] @ estimate) ** 2)
        """
    study(code, "f")
    run("s.yaml", out="a", replications=1000)
    asked = [
        *("coefficients=[2]", "level=0.9", "measures=[median_wmse,median_bias]", "null_value=1"),
        *("weight=identity", "metrics.residual._target_=methods.residual"),
    ]
    for words in [], asked:
        (here / "calls").unlink()
        results = run("s.yaml", *words, out="a", replications=1000)
        assert results.computed == 0 and len((here / "calls").read_text()) == 4
    fresh = run("s.yaml", *asked, replications=1000)
    pd.testing.assert_frame_equal(results.summary, fresh.summary, rtol=1e-12)
    assert {"coverage[2]", "median_wmse", "median_bias[2]", "residual"} <= set(results.metrics)
    assert run("s.yaml", "coefficients=[3]", out="a", replications=70).computed == 0


def test_fresh_goes_beside_the_old_and_clean_removes_only_what_is_unused(run, here, capsys):
    words = "dgp=sparse", "estimator=[ols]", "replications=10"
    old = run(*words, out="a")
    assert main(["run", *words, "plot=false", "--fresh", "--out", "a", "--jobs", "1"]) == 0
    said = capsys.readouterr()
    assert "Computed 10 fits" in said.out and "--fresh asks for that" in said.err
    assert len(old.replications()) == 10 and run(*words, out="a", fresh=True).computed == 10
    stranger = here / "a/store" / old.scenarios[0].estimators["ols"].key / "notes.txt"
    stranger.write_text("mine")
    for yes, shards in ([], 3), (["--yes"], 1):
        assert main(["clean", "a", *yes]) == 0
        assert capsys.readouterr().out.count("'ols', of runs/") == 2
        assert len(list(here.glob("a/store/*/*.parquet"))) == shards
    assert stranger.read_text() == "mine" and run(*words, out="a").computed == 0
    assert main(["clean", "nowhere"]) == 2 and not (here / "nowhere").exists()


def test_another_study_of_the_same_name_is_told_where_the_first_is(run, here, capsys):
    for folder, p in ("p1", 5), ("p2", 6):
        text(f"{folder}/study.yaml")(f"dgp.p: {p}\nestimator: [ols]\nreplications: 5")
    first = run("p1/study.yaml", out="a")
    run("p1/study.yaml", "replications=6", out="b")
    assert not capsys.readouterr().err
    run("p2/study.yaml", out="a")
    path = capsys.readouterr().err.split("simstudy.load('")[1].split("'")[0]
    assert simstudy.load(path).summary.equals(first.summary)


def test_an_edit_of_a_study_does_not_make_it_another(run, capsys):
    words = "dgp=sparse", "replications=5"
    run(*words, "estimator=ridge", "estimator.ridge.penalty=1", out="a")
    run(*words, "estimator=ridge", "estimator.ridge.penalty=2", out="a")
    assert capsys.readouterr().err == "Recomputing ridge: its code or an option has changed.\n"
    run(*words, "estimator=ols", "dgp.p=6", out="a")
    assert "replaces the summary" in capsys.readouterr().err


def test_the_reason_for_computing_again_is_the_true_one(run, capsys):
    def reasons(*words):
        run("dgp=sparse", "estimator=ols", *words, out="a")
        return capsys.readouterr().err

    assert not reasons("replications=5")
    assert not reasons("replications=9", "weight=identity")
    assert "need something that was not kept" in reasons("replications=9", "coefficients=[1]")
    assert "the seed has changed" in reasons("replications=9", "seed=2", "keep_estimates=false")
    assert "estimates were not kept" in reasons("replications=2", "seed=2", "keep_estimates=false")


def test_scenarios_without_settings_each_get_their_own_reason(here, capsys):
    def study(*penalties):
        dgps = [simstudy.Regression(n=n) for n in (50, 60)]
        scenarios = [
            Scenario(dgp=dgp, estimators={"ridge": simstudy.Ridge(penalty)}, replications=2)
            for dgp, penalty in zip(dgps, penalties, strict=True)
        ]
        return Study(name="two", scenarios=tuple(scenarios))

    run_study(study(1, 1), here / "a", jobs=1)
    run_study(study(2, 1), here / "a", jobs=1, progress=True)
    assert capsys.readouterr().err == "Recomputing ridge: its code or an option has changed.\n"
