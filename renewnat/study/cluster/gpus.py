"""Handing out a machine's GPUs. To Snakemake, `gpu` is only a counter."""

import os
import socket
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import product
from pathlib import Path

from filelock import FileLock, Timeout

from renewnat.errors import RenewNATError

VISIBLE = "CUDA_VISIBLE_DEVICES"


def visible_gpus() -> list[str]:
    if VISIBLE in os.environ:
        return [name for name in os.environ[VISIBLE].split(",") if name.strip() not in ("", "-1")]
    import torch

    return [*map(str, range(torch.cuda.device_count()))]  # which does not start CUDA


@contextmanager
def granted(
    count: int, locks: Path, jobs_each: int = 1, total: int | None = None
) -> Iterator[None]:
    """Show this process `count` GPUs with a free seat, from among the first `total`.

    Locks end with their process.
    """
    names = visible_gpus()[:total] if count else []
    if len(names) < count:
        raise RenewNATError(
            f"This job needs {count} GPU(s), but {socket.gethostname()} shows {len(names)}. "
            "Check the GPU settings and torch's CUDA build, or set device to cpu."
        )
    # SLURM may number each job's devices from 0.
    place = f"{socket.gethostname()}.{os.environ.get('SLURM_JOB_ID', 'local')}"
    with ExitStack() as held:
        taken: list[str] = []
        while len(taken) < count:
            for seat, name in product(range(jobs_each), names):  # an idle GPU comes first
                if len(taken) < count and name not in taken:
                    lock = FileLock(locks / f"{place}.{name}.{seat}.lock", timeout=0)
                    with suppress(Timeout):
                        held.enter_context(lock)
                        taken.append(name)
            if len(taken) < count:  # holding some while waiting for more could deadlock
                held.close()
                taken = []
                time.sleep(1)
        os.environ[VISIBLE] = ",".join(taken)
        if taken:
            print(f"GPUs: {os.environ[VISIBLE]}", flush=True)
        yield
