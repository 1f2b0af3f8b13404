import pickle

import numpy as np
import pytest
from scipy import stats

from simstudy import DataFile, Dense, Heteroskedastic, InputError, Regression
from simstudy.dgp import table_file

ROWS = np.array([[30, 1.5], [41, -2.0], [52, 0.25], [70, 4.0]])
TEXT = "name,age,wage\nA,30,1.5\nB,41,-2\nC,52,0.25\nD,70,4\n"


@pytest.fixture
def file(tmp_path):
    (tmp_path / "people.csv").write_text(TEXT)
    return tmp_path / "people.csv"


def regression(file, standardize=False, **options):
    return Regression(x=DataFile(file, ["age", "wage"], standardize), beta=Dense(), **options)


def draw(dgp):
    return dgp.draw(dgp.truth(1), 1, 0).data


def test_a_fixed_x_is_the_file_as_it_is(file):
    assert (draw(regression(file, fixed_x=True)).X == ROWS).all()
    assert pytest.approx(stats.zscore(ROWS)) == draw(regression(file, True, fixed_x=True)).X
    assert DataFile(file, "AGE").shape == DataFile(file, 2).shape == (4, 1)


def test_a_random_x_resamples_the_rows(file):
    assert regression(file).shape == (4, 2)
    dgp = regression(file, n=4000, snr=2)
    rows, counts = np.unique(draw(dgp).X, axis=0, return_counts=True)
    assert (rows == ROWS).all()
    assert stats.chisquare(counts).pvalue > 1e-4
    truth, Sigma = dgp.truth(1), np.cov(ROWS.T, ddof=0)
    assert truth.weight.factor() @ truth.weight.factor().T == pytest.approx(Sigma)
    assert truth.coef @ Sigma @ truth.coef == pytest.approx(2)
    assert not truth.gaussian_x


def test_heteroskedastic_noise_standardises_by_the_whole_file(file):
    plain, varying = (
        draw(regression(file, snr=0, **noise)) for noise in ({}, {"noise": Heteroskedastic(1)})
    )
    z = (plain.X[:, 0] - ROWS[:, 0].mean()) / ROWS[:, 0].std()
    assert varying.y == pytest.approx(plain.y * abs(z))


@pytest.mark.parametrize("options", [{"p": 20}, {"n": 100, "fixed_x": True}])
def test_sizes_that_conflict_with_the_file_are_refused(file, options):
    with pytest.raises(InputError, match="leave it unset"):
        regression(file, **options)


def test_the_numbers_are_the_identity_and_travel_with_the_object(file):
    dgp, moved = regression(file), file.with_name("moved.csv")
    sent, expected = pickle.dumps(dgp), draw(dgp).y
    file.rename(moved)
    assert (draw(pickle.loads(sent)).y == expected).all()
    assert regression(moved) == dgp
    moved.write_text(TEXT.replace("70", "700"))
    assert regression(moved) != dgp


def test_a_file_is_parsed_once_for_many_scenarios(file, monkeypatch):
    calls, parse = [], table_file.split
    monkeypatch.setattr(table_file, "split", lambda *given: calls.append(1) or parse(*given))
    for columns in ["age"], ["wage"], ["age", "wage"], ["age"]:
        DataFile(file, columns)
    assert len(calls) == 1
