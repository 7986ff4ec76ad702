"""How much of the machine a translator takes."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextvars import ContextVar
from threading import Event
from typing import Annotated, TypeVar

from pydantic import Field

from renewnat.config.base import Settings, Size
from renewnat.config.models import Device

PARAMETERS_A_THREAD = 8_000_000  # with fewer, threads spend more on meeting than they save
SENTENCES_A_WORKER = 8  # with fewer, starting it takes longer than it saves
CUBLAS_LIBRARIES = "nvidia/cublas/lib"  # where pip puts them, for CTranslate2 on a GPU

Result = TypeVar("Result")
Cores = Annotated[Size, Field(le=1024)]
Block = tuple[int, list[str]]  # the number of its first line, and its lines


class Machine(Settings):
    device: Device = "auto"
    threads: Cores | None = None  # of each worker
    workers: Cores | None = None  # each takes sentences of its own

    @property
    def has_workers(self) -> bool:
        return self.workers not in (None, 1)

    @property
    def is_open(self) -> bool:
        """Whether the user has set no limit, so that long input may take every core."""
        return self.threads is None and self.workers is None

    def most_workers(self, sentences: int) -> int:
        return max(1, min(cores(), sentences // SENTENCES_A_WORKER))

    def threads_for(self, parameters: int) -> int:
        if self.threads:
            return self.threads
        useful = parameters // PARAMETERS_A_THREAD
        if useful <= 1:
            return 1
        return max(1, min(useful, cores() // (self.workers or 1)))


def cores() -> int:
    """Within the process's affinity and its cgroup's quota."""
    try:
        from joblib import cpu_count  # slow to import
    except RuntimeError:  # it cannot be, once the main thread has ended
        return 1
    return cpu_count()


_ABANDONED: ContextVar[Event | None] = ContextVar("abandoned", default=None)


def stop_if_abandoned() -> None:
    """For long work in a thread of `overlapped`, which no Ctrl-C reaches."""
    abandoned = _ABANDONED.get()
    if abandoned and abandoned.is_set():
        raise CancelledError


def overlapped(
    translate: Callable[[int, list[str]], Result], blocks: Iterable[Block], size: int
) -> Iterator[Result]:
    """In order. After a full block the next starts at once, so its text is ready in time."""
    remaining = iter(blocks)
    for number, block in remaining:
        if len(block) < size:  # short input starts no thread
            yield translate(number, block)
        else:
            yield from _while_full(translate, (number, block), remaining, size)


def _while_full(
    translate: Callable[[int, list[str]], Result],
    first: Block,
    remaining: Iterator[Block],
    size: int,
) -> Iterator[Result]:
    abandoned = Event()
    pool = ThreadPoolExecutor(2, initializer=_ABANDONED.set, initargs=(abandoned,))

    def start(number: int, block: list[str]) -> Callable[[], Result]:
        try:
            return pool.submit(translate, number, block).result
        except RuntimeError:  # once the main thread has ended, a pool takes no work
            return lambda: translate(number, block)

    with pool:
        try:
            earlier = start(*first)
            while True:
                try:
                    number, block = next(remaining)
                except StopIteration:
                    break
                except Exception:  # what came before a bad line is still given out
                    yield earlier()
                    raise
                later = start(number, block)
                yield earlier()
                earlier = later
                if len(block) < size:
                    break
            yield earlier()
        finally:
            abandoned.set()
