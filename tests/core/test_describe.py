import json
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from sklearn import linear_model

import simstudy as ss
from simstudy.core.describe import as_data, describe, options_of, short_name
from simstudy.estimators.custom import Custom


@pytest.mark.parametrize(
    ("thing", "call", "label"),
    [
        (ss.OLS(), "OLS()", "OLS"),
        (ss.Ridge("cv", folds=3), *["Ridge(folds=3, penalty='cv')"] * 2),
        (ss.Regression(x=ss.AR1(0.25)), *["Regression(x=AR1(rho=0.25))"] * 2),
        (partial(json.dumps, indent=2), "json.dumps(indent=2)", "dumps(indent=2)"),
        (linear_model.Lasso(alpha=2), *["Lasso(alpha=2)"] * 2),
    ],
)
def test_a_thing_is_described_by_the_call_that_makes_it(thing, call, label):
    assert (describe(thing), short_name(thing)) == (call, label)


def test_a_users_method_is_described_without_its_wrapper():
    assert describe(Custom(json.dumps)) == "json.dumps"


def test_anything_becomes_data_that_json_can_hold():
    things = [np.arange(2), np.float32("inf"), Path("a"), object(), partial(json.dumps, indent=2)]
    expected = [[0, 1], "inf", "a", "object", {"_target_": "json.dumps", "indent": 2}]
    assert json.loads(json.dumps(as_data(things), allow_nan=False)) == expected


def test_long_options_are_cut_short():
    assert options_of(ss.GivenBeta([1, 2]))["values"] == [1, 2]
    assert len(str(options_of(ss.GivenBeta(np.ones(5000))))) < 100
