"""The progress bar. It is drawn on a terminal, and in a notebook that has widgets."""

import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from datetime import timedelta
from importlib.util import find_spec

import rich.progress as bars
from rich.console import Console
from rich.text import Text


class SlowSteps(bars.ProgressColumn):
    """Names a fit that is taking long, which no finished task could report."""

    max_refresh = 1.0

    def __init__(self, find: Callable[[], list[str]]) -> None:
        super().__init__()
        self._find = find

    def render(self, task: bars.Task) -> Text:
        return Text("\n".join(self._find()[:3]), style="yellow")


class Progress:
    def __init__(self, wanted: bool, slow_steps: Callable[[], list[str]], stack: ExitStack) -> None:
        self._wanted = wanted
        console = Console(stderr=True)
        can_draw = find_spec("ipywidgets") if console.is_jupyter else sys.stderr.isatty()
        self._bar = bars.Progress(
            bars.BarColumn(),
            bars.TextColumn("{task.completed:,} of {task.total:,} fits"),
            bars.TimeElapsedColumn(),
            bars.TextColumn("{task.description}"),
            SlowSteps(slow_steps),
            console=console,
            transient=True,
            refresh_per_second=4,
            disable=not (wanted and can_draw),
        )
        self._task = self._bar.add_task("starting (the very first run also compiles)", total=0)
        self._total, self._next_estimate = 0, 0.0
        if not self._bar.disable:
            stack.enter_context(self._bar)

    def say(self, line: str) -> None:
        if self._wanted:
            print(line, file=sys.stderr, flush=True)

    def expect(self, fits: int) -> None:
        self._total += fits
        self._bar.update(self._task, total=self._total)

    def advance(self, fits: int, seconds_left: Callable[[], float]) -> None:
        """Fits differ a thousandfold in cost, so the time left comes from their measured pace."""
        self._bar.advance(self._task, fits)
        if not self._bar.disable and time.monotonic() > self._next_estimate:
            left = timedelta(seconds=round(min(seconds_left(), 1e9)))
            self._bar.update(self._task, description=f"about {left} left")
            self._next_estimate = time.monotonic() + 0.5
