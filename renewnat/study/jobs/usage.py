"""Each job's time and peak memory.

Snakemake's `benchmark:` looks at a long job's memory only twice a minute, and so misses its peaks.
"""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Event, Thread

import psutil

from renewnat.config.base import Settings
from renewnat.files import write_json
from renewnat.stages.train.memory import peak_bytes

INTERVAL = 2  # seconds between two looks at a job's processes


class JobAccount(Settings):
    rule: str
    seconds: float
    threads: int
    gpus: int
    peak_bytes: int


class _Family(Thread):
    """Watches the memory of a job that has started other processes. Shared pages count once."""

    def __init__(self) -> None:
        super().__init__(daemon=True)
        self.peak_bytes, self.ended = 0, Event()

    def run(self) -> None:
        job = psutil.Process()
        while not self.ended.wait(INTERVAL):
            with suppress(psutil.Error):
                if children := job.children(recursive=True):
                    now = sum(each.memory_full_info().pss for each in (job, *children))
                    self.peak_bytes = max(self.peak_bytes, now)


@contextmanager
def accounted(file: Path, rule: str, threads: int, gpus: int) -> Iterator[None]:
    """Only a job that succeeds leaves its account. A training keeps its hours over all attempts."""
    start, family = time.monotonic() - time.process_time(), _Family()  # with Python's own start
    family.start()
    try:
        yield
    finally:
        family.ended.set()
    account = JobAccount(
        rule=rule,
        seconds=time.monotonic() - start,
        threads=threads,
        gpus=gpus,
        peak_bytes=max(peak_bytes(os.getpid()), family.peak_bytes),
    )
    write_json(file, account.model_dump())
