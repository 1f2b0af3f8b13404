import subprocess
import sys

import pytest

from simstudy.engine.fingerprint import Fingerprints

# Each case uses the value VALUE in another of the places where a method's behaviour can hide.
CASES = {
    "constant": "def f(X, y): return VALUE",
    "global": "c = VALUE\ndef f(X, y): return c",
    "default": "def f(X, y, *, c=VALUE): return c",
    "closure": "def make(c): return lambda X, y: c\nf = make(VALUE)",
    "helper": "def g(): return VALUE\ndef f(X, y): return [g() for _ in X]",
    "recursion": "def f(X, y): return f(X, y) + VALUE",
    "array": "import numpy\na = numpy.zeros(5000); a[2500] = VALUE\ndef f(X, y): return a",
    "frame": "import pandas\na = pandas.DataFrame({'t': ['x'], 'v': [VALUE]})\nf = lambda X, y: a",
    "set": "def f(X, y): return X in {'a', 'b', 'c', 'd', VALUE}",
    "partial": "import functools\nf = functools.partial(max, key=VALUE)",
    "cached": "import functools\n@functools.cache\ndef g(): return VALUE\nf = lambda X, y: g()",
    "numba": "import numba\n@numba.njit\ndef g(): return VALUE\nf = lambda X, y: g()",
    "method": "class A:\n def g(s): return VALUE\nclass B(A):\n def fit(s): super().g()\nf = B()",
    "property": "class A:\n @property\n def g(s): return VALUE\nf = A()",
    "static": "class A:\n @staticmethod\n def g(): return VALUE\nf = A",
    "dataclass": "import dataclasses as d\n@d.dataclass\nclass A:\n c: int = 0\nf = A(VALUE)",
    "sklearn": "from sklearn.linear_model import Ridge\nf = Ridge(alpha=VALUE)",
    "subclass": "from sklearn.linear_model import Ridge\nclass A(Ridge):\n c = VALUE\nf = A()",
    "ours": "from simstudy import Lasso\nm = Lasso(VALUE)\ndef f(X, y): return m.fit(X, y)",
    "library": "from numpy import sqrt, dot\nfrom numpy.random import normal\n"
    "from math import log\ndef f(X, y): return sqrt(dot(normal(), log(VALUE)))",
    "decorator": "import numpy\n@numpy.errstate(all='ignore')\ndef f(X, y): return VALUE",
    "pattern": "import re\nword = re.compile('aVALUE')\nf = lambda X, y: word",
    "lock": "import threading\nlock = threading.Lock()\nf = lambda X, y: (lock, VALUE)",
    "wrapper": "from functools import *\ndef g(X, y, c): return c\n"
    "f = update_wrapper(partial(g, c=VALUE), g)",
    "logger": "import logging\nlog = logging.getLogger('a')\ndef f(X, y): log.info(VALUE)",
}


def digest(source, value=1):
    scope = {"__name__": "__main__"}
    exec(source.replace("VALUE", str(value)), scope)
    return Fingerprints()(scope["f"]).digest


@pytest.mark.parametrize("case", CASES)
def test_the_digest_changes_with_the_behaviour_and_with_nothing_else(case):
    assert digest(CASES[case]) == digest("unrelated = 3\n\n" + CASES[case])
    assert digest(CASES[case]) != digest(CASES[case], 2)


def test_digests_are_the_same_in_another_process():
    script = (
        "import runpy, sys; tests = runpy.run_path(sys.argv[1]);"
        "print(*map(tests['digest'], tests['CASES'].values()))"
    )
    other = subprocess.run([sys.executable, "-c", script, __file__], capture_output=True, text=True)
    assert dict(zip(CASES, other.stdout.split(), strict=True)) == {
        case: digest(source) for case, source in CASES.items()
    }


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_module_imported_inside_a_method_counts_and_reaches_the_workers(
    run, here, monkeypatch, jobs
):
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    (here / "study").mkdir()
    (here / "study/study.yaml").write_text("dgp: sparse\nestimator:\n- mine: {_target_: outer.f}")
    (here / "study/outer.py").write_text(
        "def f(X, y):\n    from inner import LEVEL\n    return [LEVEL] * X.shape[1]"
    )
    for level in 0, 1:
        (here / "study/inner.py").write_text(f"LEVEL = {level}")
        results = run("study/study.yaml", out="a", replications=4, jobs=jobs)
        assert results.replications(estimator="mine").model_size.tolist() == [20 * level] * 4
