import numpy as np
import pandas as pd
import pytest
from pytest import approx

from simstudy.core.errors import InputError
from simstudy.gallery.wages import COLUMNS, read_wages

FORMS = {
    "headerless.txt": lambda t, path: t.to_csv(path, sep="\t", header=False, index=False),
    "spaces.txt": lambda t, path: t.to_csv(path, sep=" ", header=False, index=False),
    "named.xlsx": lambda t, path: t.to_excel(path, index=False),
    "named.dta": lambda t, path: t.to_stata(path, write_index=False),
    "reversed.csv": lambda t, path: (
        t.iloc[:, ::-1].rename(columns=str.upper).to_csv(path, index=False)
    ),
}


@pytest.fixture
def survey():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(1, 50, (200, 12)), columns=COLUMNS)
    codes = {"race": [1, 4], "female": [0, 1], "education": [12, 16, 18]}
    return table.assign(**{name: rng.choice(values, 200) for name, values in codes.items()})


def test_the_figure_finds_the_books_penalty(plotted, reference):
    data = reference("cps09mar.txt")
    series = plotted("cps_ridge", data)
    chosen, cv = series["chosen"].iloc[0], series["cv"].set_index("penalty").cv
    assert (chosen.n, chosen.penalty) == approx((875, 19.04), abs=0.005)
    assert (chosen.cv, cv[0]) == approx((442.9828, 444.2600), abs=1e-4)
    assert cv.idxmin() == 19

    wages, ols, ridge = read_wages(data), series["ols"], series["ridge"]
    polynomial = np.polynomial.Polynomial.fit(wages.experience, wages.log_wage, 5)
    assert ols.log_wage.to_numpy() == approx(polynomial(ols.experience.to_numpy()))

    def design(years):
        powers = np.power.outer(years.to_numpy() - wages.experience.mean(), np.arange(6))
        return powers / np.r_[1, np.vander(centred, 6, increasing=True)[:, 1:].std(axis=0)]

    centred = wages.experience - wages.experience.mean()
    X, rows, y = design(wages.experience), design(ridge.experience), wages.log_wage.to_numpy()
    operator = np.linalg.solve(X.T @ X + chosen.penalty * np.diag([0, 1, 1, 1, 1, 1]), X.T)
    left_out = (y - X @ operator @ y) / (1 - (X @ operator).diagonal())
    se = np.linalg.norm(rows @ operator * left_out, axis=1)
    assert ridge.log_wage.to_numpy() == approx(rows @ operator @ y)
    assert (ridge.high - ridge.low).to_numpy() == approx(2 * 1.959964 * se)


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_the_file_gives_the_same_sample(survey, tmp_path, form):
    FORMS[form](survey, tmp_path / form)
    men = survey.query("race == 4 and female == 0 and education > 12")
    expected = [men.age - men.education - 6, np.log(men.earnings / men.hours / men.week)]
    assert read_wages(tmp_path / form).to_numpy() == approx(np.transpose(expected))


@pytest.mark.parametrize(
    ("spoil", "form", "message"),
    [
        (lambda t: t.drop(columns="hisp"), "headerless.txt", "11 columns"),
        (lambda t: t.drop(columns="week"), "reversed.csv", "no columns named week"),
        (lambda t: t.assign(Age=1), "reversed.csv", "2 columns named age"),
        (lambda t: t.assign(race=1), "headerless.txt", "0 rows"),
        (lambda t: t.assign(hours=0), "named.dta", "above zero"),
    ],
)
def test_another_file_is_refused_with_the_cause(survey, tmp_path, spoil, form, message):
    FORMS[form](spoil(survey), tmp_path / form)
    with pytest.raises(InputError, match=message):
        read_wages(tmp_path / form)
