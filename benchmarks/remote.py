"""A program in another interpreter, which answers each line of JSON with a line of JSON.

It is started once and clocks itself, so neither its start-up nor the passing of data is counted.
"""

import json
import os
import subprocess
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from benchmarks.settings import BenchmarkError

Ask = Callable[[Mapping[str, Any]], dict[str, Any]]


@contextmanager
def serving(
    interpreter: str, script: Path, environment: Mapping[str, str] | None = None
) -> Iterator[Ask]:
    """Start the script, and yield the function that sends it a request."""

    def ask(request: Mapping[str, Any]) -> dict[str, Any]:
        assert process.stdin and process.stdout
        print(json.dumps(request), file=process.stdin, flush=True)
        if not (line := process.stdout.readline()):
            raise BenchmarkError(f"{script.name} stopped; its own message is above.")
        return dict(json.loads(line))

    pipe, variables = subprocess.PIPE, {**os.environ, **(environment or {})}
    with subprocess.Popen(
        [interpreter, script], stdin=pipe, stdout=pipe, text=True, env=variables
    ) as process:
        yield ask
