import pandas as pd

from simstudy import GivenBeta, GivenCovariance, GivenX


def test_options_take_frames_and_series_as_they_take_lists():
    frame = pd.DataFrame({"a": [1, 2, 4], "b": [0.0, 1.0, 1.0]})
    assert GivenX(frame).rows == ((1, 0), (2, 1), (4, 1))
    assert GivenCovariance(frame.cov()) == GivenCovariance(frame.cov().to_numpy().tolist())
    assert GivenBeta(frame.a) == GivenBeta([1, 2, 4])
