import re

from simstudy.checks import CHECKS
from simstudy.cli.main import main
from simstudy.config import catalogue
from simstudy.gallery import FIGURES


def test_everything_is_listed_with_a_description(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["list"]) == 0
    listed = set(re.findall(r"^  (\S+) +\S", capsys.readouterr().out, re.MULTILINE))
    options = [name for group in catalogue().groups.values() for name in group]
    assert listed >= {"default", "sparse_vs_dense", "lasso_cv", "dask", *options, *CHECKS, *FIGURES}


def test_a_broken_study_does_not_hide_the_others(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "experiments").mkdir()
    (tmp_path / "experiments/broken.yaml").write_text("aim: [")
    (tmp_path / "experiments/mine.yml").write_text("aim: Keeps [bold] text")
    assert main(["list"]) == 0
    shown = capsys.readouterr().out
    assert re.search(r"broken +\(unreadable\)", shown)
    assert re.search(r"mine +Keeps \[bold\] text", shown)
