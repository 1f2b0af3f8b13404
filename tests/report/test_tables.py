import csv
import io

import pytest

from simstudy import OracleShrinkage, Unshrunk
from simstudy.report.outputs import tables_of


def test_any_names_run_down_or_across_under_grouped_headings(means, number):
    table = means.table(metrics=["wmse", "bias2"], rows="estimator", columns=["K", "metric"])
    wmse, bias2 = (means.metrics[name].title for name in ("wmse", "bias2"))
    assert [[(str(text), span) for text, span in tier] for tier in table.tiers()] == [
        [("K = 8", 2), ("K = 5", 2)],
        [(wmse, 1), (bias2, 1)] * 2,
    ]
    assert table.frame.index.names == ["lam", "Estimator"]  # what is not named is never averaged
    for frame, column in (table.frame, "value"), (table.mcse, "mcse"):
        expected = number(means, "james_stein", column, "bias2").loc[5]
        assert frame.loc[("4", "James–Stein"), ("5", bias2)] == expected
    assert r"\cmidrule(lr){3-6}\cmidrule(lr){7-10}" in table.to_latex()


def test_digits_errors_and_notes_are_as_declared(means, number):
    options = {
        "where": {"K": 5, "lam": 4},
        "estimators": "unshrunk",
        "caption": "Mine",
        "digits": 3,
    }
    value, mcse = (number(means, "unshrunk", name).loc[5] for name in ("value", "mcse"))
    assert f"| Unshrunk | {value:.3f} ({mcse:.3f}) |" in means.table(**options).to_markdown()
    bare = means.table(**options, errors=False, notes=False).to_markdown()
    assert bare.startswith("**Mine**") and bare.endswith(f"| Unshrunk | {value:.3f} |\n")


def test_the_csv_has_every_digit_and_keeps_text_as_text(awkward, number):
    header, first, *_ = csv.reader(io.StringIO(awkward.table(estimators="=1+1").to_csv()))
    assert header == ["p", "'=1+1", "'=1+1 (mcse)"]
    expected = [number(awkward, "=1+1", name).loc[0] for name in ("value", "mcse")]
    assert list(map(float, first)) == [5, *expected]


def test_a_number_with_no_error_says_so_even_if_errors_are_left_out(awkward, labels):
    text = awkward.table(errors=False, estimators=labels[:1]).to_markdown()
    assert "(inf)†" in text and "a few draws dominate the mean" in text and "skipped" in text


def test_the_baseline_beside_itself_has_no_error_and_no_closed_form(awkward):
    for metric, value in ("wmse_ratio", "1"), ("wmse_difference", "0"):
        cells = awkward.table(metrics=metric, estimators="=1+1").cells()
        assert {(cell.value, cell.error, cell.exact) for cell in cells} == {(value, "", "")}


def test_exact_values_get_a_table_of_their_own(awkward, labels):
    exact = tables_of(awkward.view(), automatic=True)["wmse"].exact()
    assert (list(exact.frame.columns), list(exact.frame.index)) == (labels[:1], ["5", "19"])
    assert float(exact.rows[0][0].value) == pytest.approx(5 / (20 - 5 - 2), abs=0.005)
    assert exact.rows[1][0].value == "inf"


def test_labels_rename_keys_values_estimators_and_measures(run_means):
    labels = {"K": {"tex": r"$\kappa_1$"}, "K=5": "Small", "b": "Bee", "unshrunk": "$MLE$"}
    settings = [{"K": K, "kind": kind} for K in (5, 8) for kind in "ab"]
    results = run_means(settings, presentation={"labels": labels | {"wmse": "Loss"}})
    latex = results.table().to_latex()
    for source in r"{$\kappa_1$} & kind", "Small & a", "& Bee", r"\$MLE\$", r"\caption{Loss}":
        assert source in latex
    assert r"| $\kappa_1$ | kind | \$MLE\$ |" in results.table().to_markdown()
    assert "<th>κ₁" in results.table()._repr_html_()
    figure = results.plot(x="K")
    assert (figure.get_supxlabel(), figure.get_supylabel()) == (r"$\kappa_1$", "Loss")
    assert figure.legends[0].texts[0].get_text() == r"\$MLE\$"
    assert set(figure.numbers["estimator"]) == {"unshrunk", "james_stein"}


def test_built_in_names_are_readable_but_a_users_own_keys_keep_their_meaning(run_study_of):
    def coin(rng, p=0.5):
        X = rng.normal(size=(10, 1))
        return X, X[:, 0] + (rng.random(10) < p), [1.0]

    built_in = run_study_of("dgp=sparse", "dgp.snr=1,2", "estimator=ridge_loo", replications=2)
    assert built_in.table().frame.index.name == "Signal-to-noise ratio"
    assert list(built_in.table().frame.columns) == ["Ridge (LOO)"]
    own = run_study_of(dgp=coin, estimator=["ols"], grid={"dgp.p": [0.1, 0.5]}, replications=2)
    assert own.plot().get_supxlabel() == "p"


def test_a_table_prints_as_text(run_means):
    results = run_means([{"K": 5}, {"K": 8}], {"plain": Unshrunk(), "best": OracleShrinkage()})
    assert "plain" in repr(results.table()).splitlines()[1]
