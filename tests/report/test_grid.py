import pytest

from simstudy import InputError
from simstudy.report.declarations import FigureSpec
from simstudy.report.grid import StudyGrid
from simstudy.report.words import one_line


def grid_of(settings, config=None, arguments=None):
    return StudyGrid(settings, [[key] for key in settings[0]], config or {}, arguments)


def axes_to_plot(results):
    return results.view().extract(FigureSpec()).axes_to_plot([])


def test_the_numeric_key_with_most_levels_leads_and_a_constant_key_is_no_axis(run_means):
    settings = [
        {"kind": kind, "lam": lam, "K": K, "n": 9}
        for kind in "abcd"
        for lam in (1, 2)
        for K in (100, 5, 20)
    ]
    assert axes_to_plot(run_means(settings, replications=2)) == [["K"], ["lam"], ["kind"]]


@pytest.mark.parametrize(
    ("key", "values"), [("a", [None, 2]), ("a", [True, False]), ("seed", [1, 2])]
)
def test_null_booleans_and_seeds_are_categories(run_means, key, values):
    extract = run_means([{key: value} for value in values]).view().extract(FigureSpec())
    assert extract.variable([key]).numbers is None


def test_keys_move_together_as_declared_even_if_their_values_are_crossed(run_study_of):
    grid = {"dgp.K, dgp.rho": [[K, rho] for K in (5, 8) for rho in (0, 0.5)]}
    results = run_study_of("dgp=normal_means", grid=grid, replications=2)
    assert axes_to_plot(results) == [["dgp.K", "dgp.rho"]]


def test_a_key_that_does_not_tell_its_axis_apart_leaves_the_others_to_place(run_study_of):
    grid = {"dgp.K, dgp.rho": [[5, 0], [5, 0.2], [8, 0.4]]}
    results = run_study_of("dgp=normal_means", grid=grid, replications=2)
    extract = results.view().extract(FigureSpec())
    assert extract.remaining(["dgp.K", "estimator"]) == [["dgp.rho"]]
    assert extract.remaining(["dgp.rho", "estimator"]) == []


def test_the_one_entry_of_a_list_that_varies_stands_for_it(run_study_of):
    def grid_for(values):
        grid = {"seed": [1, 2], "dgp.theta": values}
        return run_study_of("dgp=normal_means", grid=grid, replications=2).view().grid

    grid = grid_for([[2, -0.9, 1], [2, 0.4, 1]])
    assert (grid.axes[1], grid.values["dgp.theta[2]"]) == (["dgp.theta[2]"], [-0.9, 0.4] * 2)
    assert grid.scenarios({"dgp.theta": [2, 0.4, 1]}).tolist() == [1, 3]
    assert grid_for([[1, 2, 0], [3, 4, 0]]).axes[1] == ["dgp.theta"]


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ({"dgp.p": 20.0}, [1]),
        ({"dgp": {"p": [10, 30]}}, [0, 2]),
        ({"b": [1, 2]}, [0, 1]),
        ({"b": [[1, 2], [3, 4]], "dgp.p": 30}, [2]),
    ],
)
def test_where_takes_a_value_or_a_list_of_them(where, expected):
    settings = [{"dgp.p": p, "b": b} for p, b in [(10, [1, 2]), (20, [1, 2]), (30, [3, 4])]]
    assert grid_of(settings).scenarios(where).tolist() == expected


def test_a_key_that_an_override_holds_can_still_be_named():
    config = {"dgp": {"p": 20, "n": 100}}
    grid = grid_of([{"seed": 1}, {"seed": 2}], config, ["study.yaml", "dgp.p=20"])
    assert grid.scenarios({"dgp.p": 20}).tolist() == [0, 1]
    assert ("dgp.p" in grid.values, "dgp.n" in grid.values) == (True, False)
    assert "dgp.n" in grid_of([{}], config, ["dgp={n:100}"]).values
    for where in {"dgp.p": 50}, {"dgp.n": 50}, {"dgp.m": 100}:
        with pytest.raises(InputError, match="The choices are"):
            grid.scenarios(where)


def test_control_codes_leave_text():
    assert one_line("a\nb\x1b[2J\tc") == "a b [2J c"
