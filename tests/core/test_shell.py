"""A printed command gives its words back in a real shell. Shells that are absent are skipped."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from simstudy.core.shell import command_line

WORDS = [
    "run",
    r"results\default",
    r"C:\My Studies\Müller (2020)\a.yaml",
    "dgp.p=20,500",
    "estimator=[ols,ridge_loo]",
    "dgp.x.rho=range(0.1,0.4,0.1)",
    "dgp=glob(*sparse)",
    "+estimator=ridge",
    "~dgp.p",
    "--estimator=lasso.cv",
    "--estimator=Stein's rule & <OLS> | a^2; #1 @2 {3}!",
    "--estimator=5% level",
    'dgp.x.columns=[age,"wage (net)"]',
    "1e3",
    "",
]
NOT_FOR_CMD = ["dgp.p=${dgp.n}", "aim=Stein's `w` and Stein’s $c", "aim=“best”", "aim=%PATH%"]


def words_back(shell, words, *, windows, call=""):
    """Run the command with a program that prints its arguments in the place of simstudy."""
    Path("echo.py").write_text("import json, sys; print(json.dumps(sys.argv[1:]))")
    command = command_line(*words, windows=windows).removeprefix("simstudy")
    line = f'{call}"{sys.executable}" echo.py{command}'
    typed = [*shell, line] if shell else line
    return json.loads(subprocess.check_output(typed, shell=not shell, stdin=subprocess.DEVNULL))


@pytest.mark.skipif(sys.platform == "win32", reason="needs sh")
def test_a_posix_shell(here):
    words = [*WORDS, *NOT_FOR_CMD, "my folder\\"]
    assert words_back([], words, windows=False) == words


@pytest.mark.skipif(sys.platform != "win32", reason="needs cmd")
def test_cmd(here):
    words = [*WORDS, "my folder\\"]
    assert words_back([], words, windows=True) == words


@pytest.mark.skipif(not shutil.which("pwsh"), reason="needs PowerShell 7")
def test_powershell(here):
    shell, words = ["pwsh", "-NoProfile", "-Command"], [*WORDS, *NOT_FOR_CMD]
    assert words_back(shell, words, windows=True, call="& ") == words


@pytest.mark.parametrize(
    ("word", "typed"),
    [
        (r"results\default", r"results\default"),
        ("dgp.p=20,500", '"dgp.p=20,500"'),
        ('columns=["a b"]', '"columns=[""a b""]"'),
        ("my folder\\", r'"my folder\\"'),
        ("5% level", '"5% level"'),
        ("dgp.p=${dgp.n}", "'dgp.p=${dgp.n}'"),
    ],
)
def test_the_windows_form(word, typed):
    assert command_line("run", word, windows=True) == f"simstudy run {typed}"
