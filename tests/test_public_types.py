"""The public names load lazily, and yet a user's type checker sees what they are."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import simstudy

ROOT = Path(__file__).resolve().parents[1]
SCRIPT = """\
import numpy as np
import simstudy
X, y = np.eye(4), [1, 2, 3, 4]
lasso = simstudy.Lasso("cv", grid=[1, 2.5], weights=np.ones(4), folds=["a", "a", "b", "b"])
dgp = simstudy.Regression(x=simstudy.GivenX(X), beta=simstudy.GivenBeta(X[0]))
others = simstudy.OLS(columns=range(2)), simstudy.GivenCovariance([[1, 0.5], [0.5, 1]])
tuned = simstudy.Tuned(lasso, over={"standardize": [True, False]})
reveal_type(lasso.fit(X, y))
reveal_type(simstudy.run(dgp=dgp, estimator=[lasso, tuned], replications=10))
simstudy.Lasso(fols=5)
simstudy.Laso()
simstudy.Lasso(grid="fine")
"""


def test_mypy_sees_real_types_and_only_the_mistakes(here):
    pytest.importorskip("mypy")
    (here / "script.py").write_text(SCRIPT)
    (here / "names.py").write_text(f"from simstudy import {', '.join(simstudy.__all__)}\n")
    command = [sys.executable, "-m", "mypy", "--strict", "script.py", "names.py"]
    # As for an installed package, whose own lines mypy does not comment on.
    command += ["--follow-imports=silent", f"--cache-dir={ROOT / '.mypy_cache/user'}"]
    environment = os.environ | {"MYPYPATH": str(ROOT), "PYTHONPATH": ""}
    output = subprocess.run(command, capture_output=True, text=True, env=environment).stdout
    errors = re.findall(r"(?m)^(\w+\.py:\d+): error: .*\[([\w-]+)\]$", output)
    assert errors == [
        ("script.py:10", "call-arg"),
        ("script.py:11", "attr-defined"),
        ("script.py:12", "arg-type"),
    ], output
    revealed = re.findall(r'Revealed type is "(.*)"', output)
    assert revealed == ["simstudy.core.fits.Fit", "simstudy.report.results.Results"]


def test_importing_simstudy_loads_none_of_its_modules_or_libraries():
    code = "import sys, simstudy; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not [name for name in loaded if name.startswith(("simstudy.", "numpy", "pydantic"))]


def test_an_unknown_name_is_an_attribute_error():
    with pytest.raises(AttributeError, match="Laso"):
        _ = simstudy.Laso
