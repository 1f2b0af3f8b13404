import shlex
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import simstudy
from simstudy import OLS, Unshrunk
from simstudy.cli.main import main
from simstudy.core.streams import Stream

FLAKY = """
import numpy as np

def flaky(X, y):
    if X[0, 0] > 1.645:
        raise ArithmeticError(f"unlucky {X[0, 0]}")
    return np.linalg.lstsq(X, y)[0]
"""


def test_a_failing_method_is_counted_spares_the_others_and_can_be_replayed(run, here, capsys):
    (here / "shaky.py").write_text(FLAKY)
    (here / "my study.yaml").write_text("estimator:\n- ols\n- it's flaky: {_target_: shaky.flaky}")
    results = run("my study.yaml", "dgp.p=5,8", "baseline=ols", replications=300)
    alone = run("dgp.p=5,8", "estimator=[ols]", "baseline=ols", replications=300)
    assert results.summary.query("estimator == 'ols'").equals(alone.summary)

    fits = results.replications(1).pivot(index="replication", columns="estimator", values="wmse")
    failure, both = results.failures.loc[1], fits.dropna()
    rows = results.summary.loc[1].query("estimator == @failure.estimator").set_index("metric")
    assert 5 <= failure.failures <= 30 and failure.failures == 300 - len(both)
    assert set(rows.failures) == {failure.failures} and set(rows.replications) == {len(both)}
    assert_allclose(rows.value["wmse_ratio"], both["it's flaky"].mean() / both.ols.mean())
    assert_allclose(rows.value["bias2"] + rows.value["variance"], both["it's flaky"].mean())

    assert main(shlex.split(failure.replay)[1:]) == 1
    printed = capsys.readouterr().err
    assert failure.message in printed and 'shaky.py", line 6' in printed
    draw = simstudy.draw("my study.yaml", "dgp.p=8", replication=failure.replication)
    assert failure.message == f"ArithmeticError: unlucky {draw.X[0, 0]}"


@pytest.mark.parametrize(
    ("method", "message"),
    [
        (lambda X, y: np.log(-np.ones(20)), "NaN or infinity"),
        (lambda X, y: np.full(20, np.nan), "NaN or infinity"),
        (lambda X, y: np.full(20, 1e200), "too large"),
        (lambda X, y: __import__("sys").exit(3), "SystemExit"),
    ],
)
def test_every_kind_of_failure_is_recorded(run, method, message):
    results = run(dgp="sparse", estimator={"bad": method, "ols": OLS()}, replications=4)
    assert message in results.failures.message.item()
    bad = results.summary.query("estimator == 'bad'")
    assert bad.value.isna().all() and set(bad.failures) == {4}


@dataclass(frozen=True)
class Fussy(Unshrunk):
    def fit_block(self, data):
        if (data.values[:, 0] > 3).any():
            raise ValueError("too large")
        return super().fit_block(data)


def test_a_failure_in_a_block_is_charged_to_its_own_replications(run):
    both = {"fussy": Fussy(), "plain": Unshrunk()}
    fits = run(
        dgp="normal_means", estimator=both, coefficients=[1], replications=2000
    ).replications()
    failed = fits.query("estimator == 'fussy'").failure.notna().tolist()
    assert any(failed) and failed == (fits.query("estimator == 'plain'")["error[1]"] > 3).tolist()


def test_a_failing_metric_costs_only_its_own_value(run):
    metrics = {"odd": lambda estimate, truth: np.nan if estimate[0] > 1 else 1.0}
    results = run(dgp="sparse", estimator=["ols"], metrics=metrics, replications=40)
    failures = results.summary.set_index("metric").failures
    assert failures["wmse"] == 0 and 5 < failures["odd"] < 35
    assert "In the metric odd" in results.failures.message.item()


def test_a_failing_dgp_is_not_redrawn(run):
    def dgp(rng):
        X = rng.standard_normal((10, 2))
        if X[0, 0] > 1.3:
            raise ValueError("no luck")
        return X, X[:, 0] + rng.standard_normal(10), [1, 0]

    results = run(dgp=dgp, estimator=["ols"], replications=50)
    first = [Stream.USER_DGP.generator(1, r).standard_normal() for r in range(50)]
    assert results.replications().failure.notna().tolist() == [x > 1.3 for x in first]
    assert results.summary.failures.iloc[0] == sum(x > 1.3 for x in first) > 0


def test_a_failure_of_the_machine_is_tried_again_and_any_other_is_kept(run, here):
    methods = {
        "reads": lambda X, y: [float(Path("level").read_text())] * 20,
        "divides": lambda X, y: 1 / 0,
    }
    assert len(run(dgp="sparse", estimator=methods, out="a", replications=5).failures) == 2
    (here / "level").write_text("1")
    again = run(dgp="sparse", estimator=methods, out="a", replications=5)
    assert again.computed == 5 and again.failures.estimator.tolist() == ["divides"]


def test_a_method_can_print_letters_that_the_encoding_lacks(run, monkeypatch, capfd):
    def chatty(X, y):
        print("β is zero")
        return [0] * 20

    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")  # that of a pipe on Windows
    assert run(dgp="sparse", estimator={"chatty": chatty}, replications=2).failures.empty
    assert " is zero" in capfd.readouterr().err
