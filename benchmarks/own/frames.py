"""A DGP that returns a DataFrame. It is apart so that the other studies need not import pandas."""

from typing import Any

import numpy as np
import pandas as pd

from simstudy import Draw


def experiment(rng: np.random.Generator) -> Draw:
    treated = np.arange(100) % 2
    frame = pd.DataFrame({"treated": treated, "wage": 0.5 * treated + rng.standard_normal(100)})
    return Draw(frame, truth={"gap": 0.5})


def difference(treated: Any, wage: Any) -> Any:
    return wage[treated == 1].mean() - wage[treated == 0].mean()
