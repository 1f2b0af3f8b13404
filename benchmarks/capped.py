"""Timing a call that may never finish: it runs in a fork of this process, which can be stopped."""

import multiprocessing
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from benchmarks.tables import duration
from benchmarks.timing import best_of, clocked


@dataclass(frozen=True)
class Attempt:
    seconds: float  # the cap, if it was stopped
    result: Any = None
    stopped: bool = False
    failed: bool = False

    def __str__(self) -> str:
        if self.failed:
            return "**failed**"
        return f"more than {duration(self.seconds)}" if self.stopped else duration(self.seconds)


def attempt(call: Callable[[], Any], cap: float, patience: float) -> Attempt:
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)

    def work() -> None:
        sender.send("started")  # forking is not counted against the cap
        sender.send(best_of(partial(clocked, call), patience))

    child = context.Process(target=work)
    child.start()
    sender.close()
    try:
        receiver.recv()
        return Attempt(*receiver.recv()) if receiver.poll(cap) else Attempt(cap, stopped=True)
    except EOFError:  # the child has printed its traceback
        return Attempt(0.0, failed=True)
    finally:
        child.kill()
        child.join()
        receiver.close()
