import numpy as np
import pandas as pd
import pytest

from simstudy import Fit, InputError

FIT = Fit(np.array([1.0, 10.0]), 0.5, names=("a", "b"))


def test_predict_takes_rows_one_row_or_named_columns_in_any_order():
    frame = pd.DataFrame({"note": ["text"], "b": [2], "a": [3]})
    for rows in [[3, 2]], [3, 2], frame, frame.iloc[0]:
        assert FIT.predict(rows).tolist() == [23.5]


def test_predict_refuses_other_columns():
    with pytest.raises(InputError, match="lacks the column 'b'"):
        FIT.predict(pd.DataFrame({"a": [1], "c": [2]}))
    with pytest.raises(InputError, match="3 columns, but the fit has 2"):
        FIT.predict([[1, 2, 3]])


def test_a_fit_without_standard_errors_says_which_have_them():
    with pytest.raises(AttributeError, match="least squares, ridge"):
        _ = FIT.se
