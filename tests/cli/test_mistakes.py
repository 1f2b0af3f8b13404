"""The slips of a first day at the command line, and what each is told to do next."""

import io
import shlex
import sys

import pandas as pd
import pytest

import simstudy
from simstudy.cli.main import main

PEOPLE = "name,âge,wage (net)\nA,30,10\nB,41,\nC,25,9\nD,52,20\nE,38,11\nF,47,12\n"
FILE = "run dgp.x=data_file dgp.x.path=people.csv"


def exit_code(command):
    try:
        return main(shlex.split(command))
    except SystemExit as stop:
        return stop.code


@pytest.mark.parametrize(
    ("command", "advice"),
    [
        ("rn", "simstudy: There is no command 'rn'. Did you mean 'run'?"),
        ("report", "`simstudy report --help` has examples"),
        ("run --replications 20", "as key=value, with no dashes"),
        ("verify --seed=3", "as key=value, with no dashes"),
        ("list --all", "--all is not an argument of this command. `simstudy list --help`"),
        ("run dgp.p=20, 40", "leave no space after it"),
        ("run estimator=[ols, ridge]", "leave no space after it"),
        ("run mine.yaml", "mine.yaml. Check the path"),
        ("run .", "is a folder"),
        ("run dgp.K=7", "It belongs to dgp=normal_means."),
        ("run dgp.x.path=people.csv", "It belongs to dgp.x=data_file."),
        ("run dgp.noise.df=3", "It belongs to dgp.noise=student_t."),
        ("run missing=drop", "Did you mean 'dgp.x.missing'?"),
        (FILE, "dgp.x cannot be made. Cannot use"),
        (FILE, "other columns with dgp.x.columns"),
        (f"{FILE} dgp.x.columns=[2,3]", "set dgp.x.missing=drop"),
        (f"{FILE} dgp.x.columns=[2] dgp.p=4", "(dgp.p=null)"),
        (f"{FILE} 'dgp.x.columns=[wage (net)]'", "quotes inside the shell's own"),
        ("verify 28.12 K=7", "Did you mean 'dgp.K'?"),
        ("figures james_stein_risk dgp.K=7", "simstudy run james_stein_dominance dgp.K=7"),
        ("figures 29.1", "drawn by ridge_geometry."),
    ],
)
def test_a_slip_is_told_what_to_do_next(here, capsys, command, advice):
    (here / "people.csv").write_text(PEOPLE, encoding="utf-8")
    assert exit_code(command) == 2
    assert advice in capsys.readouterr().err


@pytest.mark.parametrize(("command", "usage"), [("help", "COMMAND"), ("help run", "run")])
def test_help_is_a_word_too(capsys, command, usage):
    assert exit_code(command) == 0
    assert capsys.readouterr().out.startswith(f"usage: simstudy {usage}")


def test_a_data_file_needs_no_study_and_no_quotes_of_its_own(here):
    (here / "l'enquête (1).csv").write_text(PEOPLE, encoding="utf-8")
    words = ["dgp.x.path=l'enquête (1).csv", 'dgp.x.columns=[âge,"wage (net)"]']
    rest = "dgp.x=data_file dgp.x.missing=drop dgp.fixed_x=true dgp.beta.s=1 estimator=ols"
    assert main(["run", *words, *rest.split(), "replications=5", "plot=false", "-j1"]) == 0
    risk = pd.read_csv("results/sparse/summary.csv").query("metric == 'wmse'")
    assert risk.exact.item() == pytest.approx(2 / 5)  # σ²p/n


def test_decimal_commas_are_chosen_for_data_and_explained_in_a_study(here, capsys):
    (here / "people.csv").write_text("x;z\n1,000;1\n3,000;2\n5,000;4\n")
    assert exit_code(f"{FILE} dgp.beta.s=1 --dry-run") == 2
    assert "Set dgp.x.decimal" in capsys.readouterr().err
    draw = simstudy.draw(
        *FILE.split()[1:], "dgp.x.decimal=,", "dgp.beta.s=1", "dgp.fixed_x=true", replication=0
    )
    assert draw.X[:, 0].tolist() == [1, 3, 5]
    (here / "study.yaml").write_text("dgp.x.rho: 0,5")
    assert exit_code("run study.yaml") == 2
    assert "Write numbers as 0.5 and 1000" in capsys.readouterr().err


def test_report_points_to_the_results_that_were_meant(here, capsys):
    assert exit_code("run dgp=normal_means replications=5 plot=false -j1") == 0
    for slip in "normal_means", "normal_means.yaml", "results", "results/normal_means/summary.csv":
        assert main(["report", slip]) == 2
        assert capsys.readouterr().err.endswith("  simstudy report results/normal_means\n")


def test_a_folder_that_cannot_be_written_is_explained(here, capsys, monkeypatch):
    def refuse(path, **_):
        raise PermissionError(13, "Permission denied", str(path))

    monkeypatch.setattr("pathlib.Path.mkdir", refuse)
    assert main(["new", "locked/mine"]) == 1
    assert "locked cannot be used (Permission denied). Work in" in capsys.readouterr().err


def test_output_survives_an_encoding_without_greek(here, monkeypatch):
    stream = io.TextIOWrapper(io.BytesIO(), encoding="cp1252", write_through=True)
    monkeypatch.setattr(sys, "stdout", stream)
    assert main(["list"]) == 0
    assert rb"2K/(K+\u03bb)" in stream.buffer.getvalue()
