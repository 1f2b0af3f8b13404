import pytest

from simstudy import load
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


def test_an_edited_figure_of_the_book_is_left_and_named(tmp_path, capsys):
    assert main(["figures", "thresholding"]) == 0
    edited = tmp_path / "results/figures/thresholding.csv"
    edited.write_text("mine")
    assert main(["figures", "thresholding"]) == 0
    assert edited.read_text() == "mine"
    assert "thresholding.csv was edited" in capsys.readouterr().err


@pytest.fixture
def paper(tmp_path):
    """Two studies, and a file of labels that they share."""
    folder = tmp_path / "paper"
    folder.mkdir()
    start = "defaults: [common, _self_]\nestimator: [unshrunk]\ngrid: {dgp.K: [5, 8]}\n"
    (folder / "common.yaml").write_text(
        "dgp: normal_means\nreplications: 10\nplot: false\nlabels: {unshrunk: MLE}"
    )
    (folder / "a.yaml").write_text(start + "figures: {risk: {x: dgp.K, width: 2}}")
    (folder / "b.yaml").write_text(start + "tables: {main: {columns: dgp.K}}")
    return folder


def test_a_folder_gives_each_studys_files_and_overrides_apply_to_all(paper, tmp_path, capsys):
    assert main(["figures", "paper", "seed=2", "--jobs", "1", "--out", "out"]) == 0
    assert "common.yaml declares no figures or tables" in capsys.readouterr().out
    files = {str(path.relative_to(tmp_path / "out")) for path in tmp_path.glob("out/*/[pt]*/*")}
    assert files == {
        *(f"a/plots/risk.{kind}" for kind in ("pdf", "png", "csv")),
        *(f"b/tables/main.{kind}" for kind in ("tex", "md", "csv")),
    }
    assert [load(tmp_path / "out" / name).scenarios[0].seed for name in "ab"] == [2, 2]
    assert "MLE &" in (tmp_path / "out/b/tables/main.tex").read_text()


def test_a_changed_declaration_or_label_fits_nothing(paper, tmp_path, capsys):
    assert main(["figures", "paper/b.yaml", "--jobs", "1"]) == 0
    changes = ["labels.unshrunk=Plain", "~tables.main", "tables.other.metrics=mse"]
    assert main(["figures", "paper/b.yaml", *changes, "--jobs", "1"]) == 0
    assert "b: computed 0 fits and reused 20." in capsys.readouterr().out
    assert "Plain" in (tmp_path / "results/b/tables/other.md").read_text()
    assert not (tmp_path / "results/b/tables/main.md").exists()


def test_a_declaration_outlasts_an_override_that_holds_its_key(paper):
    assert main(["figures", "paper", "dgp.K=7", "--jobs", "1"]) == 0


@pytest.mark.parametrize("command", [["figures", "paper"], ["run", "paper/b.yaml"]])
@pytest.mark.parametrize(
    ("declaration", "message"),
    [
        (
            "tables: {t: {rows: dgp.k}}",
            "tables.t.rows names dgp.k, which is not swept. Did you mean",
        ),
        ("tables: {t: {estimators: ols}}", "The choices are unshrunk."),
        ("figures: {f: {where: {dgp.K: 6}}}", "The choices are 5, 8."),
        ("figures: {f: {metric: wsme}}", "Did you mean 'wmse'?"),
        ("figures: {f: {kind: box, metric: bias2}}", "figures.f.metric names bias2"),
        ("figures: {f: {kind: bar}}", "figures.f.kind is 'bar'"),
        ("figures: {f: {}}\nlabels: {ols: {latex: x}}", "labels.ols must be text"),
    ],
)
def test_a_wrong_name_is_refused_before_any_fit(
    paper, tmp_path, capsys, command, declaration, message
):
    study = paper / "b.yaml"
    study.write_text(study.read_text().partition("tables")[0] + declaration)
    assert main(command) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "results").exists()


def test_a_label_that_names_nothing_is_reported(paper, capsys):
    words = ["labels.unshrnk=A", "labels.lasso_cv=B", "labels.dgp.K=C", "labels.wmse=D"]
    assert main(["figures", "paper/b.yaml", *words, "--jobs", "1"]) == 0
    [line] = [line for line in capsys.readouterr().err.splitlines() if "label" in line]
    assert "unshrnk" in line and "Did you mean 'unshrunk'?" in line


def test_a_study_that_declares_nothing_gets_the_report(paper, tmp_path):
    assert main(["figures", "paper/common.yaml", "--jobs", "1"]) == 0
    assert (tmp_path / "results/common/plots/wmse.pdf").exists()


def test_a_folder_without_declarations_is_refused(paper, capsys):
    for name in "ab":
        (paper / f"{name}.yaml").unlink()
    assert main(["figures", "paper"]) == 2
    assert "holds no study file that declares" in capsys.readouterr().err
