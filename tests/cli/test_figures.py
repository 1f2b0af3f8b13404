import pytest

from simstudy.cli.main import main
from simstudy.gallery import FIGURES, output


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_figure_comes_in_three_forms_and_is_the_same_each_time(tmp_path):
    def written():
        assert main(["figures", "shrinkage_risk"]) == 0
        files = (tmp_path / "results" / "figures").glob("shrinkage_risk.*")
        return {path.suffix: path.read_bytes() for path in files}

    first = written()
    starts = {".pdf": b"%PDF", ".png": b"\x89PNG", ".csv": b"seri"}
    assert {suffix: content[:4] for suffix, content in first.items()} == starts
    assert written() == first


@pytest.mark.parametrize("with_data", [False, True])
def test_with_no_name_it_draws_all_that_it_has_data_for(monkeypatch, capsys, with_data):
    monkeypatch.setattr(output, "write_figures", lambda names, out, data: [(n, []) for n in names])
    assert main(["figures", *["--data", "cps09mar.txt"] * with_data]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert all(name in line for name, line in zip(FIGURES, lines, strict=True))
    assert ("Hansen" in lines[-1]) != with_data


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["thresholding", "lasso_geometri"], "Did you mean 'lasso_geometry'?"),
        (["cps_ridge"], "needs --data"),
        (["thresholding", "--data", "cps09mar.txt"], "serves cps_ridge only"),
        (["--data", "absent.txt"], "absent.txt"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(tmp_path, capsys, words, message):
    assert main(["figures", *words]) == 2
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_a_folder_of_other_files_is_left_alone(tmp_path, capsys):
    mine = tmp_path / "thresholding.pdf"
    mine.write_text("mine")
    assert main(["figures", "thresholding", "--out", "."]) == 2
    assert "--out" in capsys.readouterr().err
    assert mine.read_text() == "mine"
