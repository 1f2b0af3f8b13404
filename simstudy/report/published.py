"""Numbers from a paper, set beside the study's own."""

import pandas as pd

from simstudy.report.grid import StudyGrid

PUBLISHED = ["published", "published_se"]


def with_published(
    rows: pd.DataFrame, points: pd.DataFrame | None, grid: StudyGrid
) -> pd.DataFrame:
    """Add the columns `published` and `published_se` to the summary's rows, NaN where none is.

    `points` has the swept keys, `estimator`, `metric` and those two columns.
    """
    if points is None or points.empty:
        return rows.assign(**dict.fromkeys(PUBLISHED, float("nan")))
    keys = [key for key in points if key in grid.values]
    located = [
        grid.scenarios({key: point[key] for key in keys}) for point in points.to_dict("records")
    ]
    points = points.assign(scenario=located).explode("scenario").astype({"scenario": int})
    place = ["scenario", "estimator", "metric"]
    numbers = points[[*place, *PUBLISHED]].astype(dict.fromkeys(PUBLISHED, float))
    return rows.merge(numbers.drop_duplicates(place), on=place, how="left")
