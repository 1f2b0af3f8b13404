"""The CPU time of reading 10 MB of text, beside that of pandas: python -m benchmarks.data_files"""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from simstudy.dgp.table_file import read_table


def cpu_seconds(read: Callable[..., object], path: Path, text: str, **options: str) -> float:
    """Return the least time of five, each on a file written afresh so that nothing is cached."""
    times = []
    for _ in range(5):
        path.write_text(text)
        start = time.process_time()
        read(path, **options)
        times.append(time.process_time() - start)
    return min(times)


def main() -> None:
    rng = np.random.default_rng(0)
    floats = pd.DataFrame(rng.normal(size=(26_000, 20)))
    files = {
        "17 digits": (floats, {}),
        "4 decimals": (pd.DataFrame(rng.normal(size=(68_000, 20)).round(4)), {}),
        "whole numbers": (pd.DataFrame(rng.integers(1000, size=(130_000, 20))), {}),
        "decimal commas": (floats, {"sep": ";", "decimal": ","}),
        "1,000 columns": (pd.DataFrame(rng.normal(size=(520, 1000))), {}),
    }
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for name, (frame, options) in files.items():
            text = frame.add_prefix("x").to_csv(index=False, **options)
            ours = cpu_seconds(read_table, path, text)
            theirs = cpu_seconds(pd.read_csv, path, text, **options)
            print(f"{name:15}{ours:6.3f} s, pandas {theirs:.3f} s, ratio {ours / theirs:.1f}")


if __name__ == "__main__":
    main()
