"""How much of the machine a translator takes."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Annotated

from pydantic import Field

from renewnat.config.base import Settings, Size
from renewnat.config.models import Device

PARAMETERS_A_THREAD = 8_000_000  # with fewer, threads spend more on meeting than they save

Cores = Annotated[Size, Field(le=1024)]
Block = tuple[int, list[str]]  # the number of its first line, and its lines


class Machine(Settings):
    device: Device = "auto"
    threads: Cores | None = None  # of each worker
    workers: Cores = 1  # each takes a batch of its own

    def threads_for(self, parameters: int) -> int:
        useful = parameters // PARAMETERS_A_THREAD
        return self.threads or (max(1, min(useful, cores() // self.workers)) if useful > 1 else 1)


def cores() -> int:
    """Within the process's affinity and its cgroup's quota."""
    from joblib import cpu_count  # slow to import

    return cpu_count()


def overlapped(
    translate: Callable[[int, list[str]], list[str]], blocks: Iterable[Block], size: int
) -> Iterator[list[str]]:
    """In order. After a full block the next starts at once, so its text is ready in time."""
    with ThreadPoolExecutor(2) as pool:
        waiting: deque[Future[list[str]]] = deque()
        for number, block in blocks:
            waiting.append(pool.submit(translate, number, block))
            ahead = 1 if len(block) == size else 0
            while len(waiting) > ahead:
                yield waiting.popleft().result()
        yield from (each.result() for each in waiting)
