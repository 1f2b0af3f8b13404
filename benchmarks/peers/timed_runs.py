"""Answers requests to run a study on one core, with whichever simstudy is on PYTHONPATH."""

import io
import json
import os
import sys
from contextlib import redirect_stderr
from tempfile import TemporaryDirectory
from time import perf_counter

import simstudy


def main() -> None:
    if sys.platform == "linux":  # or else storing could run beside fitting, on a second core
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    for line in sys.stdin:
        with TemporaryDirectory() as out, redirect_stderr(io.StringIO()):
            start = perf_counter()
            results = simstudy.run(*json.loads(line)["words"], out=out, jobs=1)
            seconds = perf_counter() - start
        wmse = results.summary.query("metric == 'wmse'").to_dict("list")
        print(json.dumps({"seconds": seconds, "wmse": wmse}), flush=True)


if __name__ == "__main__":
    main()
