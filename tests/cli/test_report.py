from simstudy.cli.main import main


def test_a_report_is_made_from_a_moved_folder_alone(tmp_path, capsys):
    study = ["dgp=normal_means", "dgp.K=6,12", "replications=20", "plot=false", "--jobs", "1"]
    assert main(["run", *study, "--out", str(tmp_path / "first")]) == 0
    folder = (tmp_path / "first").rename(tmp_path / "second place")
    assert main(["report", str(folder)]) == 0
    assert str(folder / "report.html") in capsys.readouterr().out
    page = (folder / "report.html").read_text(encoding="utf-8")
    assert "simstudy run dgp=normal_means dgp.K=6,12" in page
    assert "| 12 |" in (folder / "tables/wmse.md").read_text(encoding="utf-8")


def test_a_folder_with_no_study_is_refused_and_left_alone(tmp_path, capsys):
    assert main(["report", str(tmp_path)]) == 2
    assert "holds no finished study" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
