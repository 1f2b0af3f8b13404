"""Hansen's sample from the March 2009 Current Population Survey: Asian men with a degree."""

from pathlib import Path

import numpy as np
import pandas as pd

from simstudy.core.errors import InputError
from simstudy.dgp.table_file import read_table
from simstudy.gallery import DATA_SOURCE

COLUMNS = [  # in the order of the text file, which has no header
    *("age", "female", "hisp", "education", "earnings", "hours"),
    *("week", "union", "uncov", "region", "race", "marital"),
]
PAY = ["earnings", "hours", "week"]
NEEDED = ["age", "female", "education", "race", *PAY]
ASIAN, DEGREE = 4, 16  # a code of race; years of education
FEWEST_VALUES = 7  # of experience: six coefficients, and one to leave out


def read_wages(path: Path) -> pd.DataFrame:
    """Return the sample in this file, with the columns experience and log_wage."""

    def refusal(problem: str) -> InputError:
        return InputError(f"Cannot use {path}: {problem}. --data takes {DATA_SOURCE}.")

    table = read_table(path)
    if all(name.isdigit() for name in table):
        if table.shape[1] != len(COLUMNS):
            raise refusal(f"it has no header, and {table.shape[1]} columns in place of 12")
        table.columns = COLUMNS
    table = table.rename(columns=str.lower)
    for name in NEEDED:
        if (count := list(table).count(name)) != 1:
            raise refusal(f"it has {count or 'no'} columns named {name}")

    men = table[(table.race == ASIAN) & (table.female == 0) & (table.education >= DEGREE)]
    experience = men.age - men.education - 6
    if experience.nunique() < FEWEST_VALUES:
        who = f"race = {ASIAN}, female = 0 and education ≥ {DEGREE}"
        raise refusal(f"its {len(men)} rows with {who} are too few for the regression")
    if (men[PAY] <= 0).any(axis=None):
        raise refusal("a log wage needs earnings, hours and week above zero")
    log_wage = np.log(men.earnings / (men.hours * men.week))
    return pd.DataFrame({"experience": experience, "log_wage": log_wage})
