"""Timing only while other work leaves enough cores free."""

import os
import time
from collections.abc import Callable
from typing import TypeVar

import psutil

Result = TypeVar("Result")

TOLERATED = 0.25  # of a core
TICKS = 0.05  # seconds: the kernel counts coarsely
TRIES = 3
LOOK, LOOKS = 0.5, 20  # seconds of one look at the machine, and how many it may take to be quiet


class DisturbedError(Exception):
    pass


def _seconds_of_others() -> float:
    """That other processes have spent on the cores which this one may use."""
    times = psutil.cpu_times(percpu=True)
    ours = [times[core] for core in os.sched_getaffinity(0) if core < len(times)]
    return sum(core.user + core.nice + core.system for core in ours) - time.process_time()


class Quiet:
    def __init__(self, threads: int, is_required: bool = True) -> None:
        self.cores = len(os.sched_getaffinity(0))
        self.threads, self.is_required = min(threads, self.cores), is_required
        self.taken = 0.0  # cores, by others, at the last look

    def during(self, work: Callable[[], Result]) -> Result:
        """Does it again if it was disturbed."""
        for _ in range(TRIES):
            result, was_quiet = self._watched(work)
            if was_quiet:
                return result
            self.wait()
        raise self._disturbed()

    def wait(self) -> None:
        if not self.is_required:
            return
        for _ in range(LOOKS):
            if self._watched(lambda: time.sleep(LOOK))[1]:
                return
        raise self._disturbed()

    def _watched(self, work: Callable[[], Result]) -> tuple[Result, bool]:
        start, before = time.monotonic(), _seconds_of_others()
        result = work()
        seconds, others = time.monotonic() - start, _seconds_of_others() - before
        allowed = (self.cores - self.threads + TOLERATED) * seconds + TICKS
        if others > allowed:
            self.taken = others / seconds
        return result, others <= allowed or not self.is_required

    def _disturbed(self) -> DisturbedError:
        return DisturbedError(
            f"other work kept {self.taken:.1f} of the {self.cores} cores busy, and timing needs "
            f"{self.threads} to itself"
        )
