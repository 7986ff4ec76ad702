"""Keeping workflows, and the commands that change work/, out of each other's way."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from filelock import FileLock, Timeout

from renewnat.errors import RenewNATError
from renewnat.study import layout

_held: list[FileLock] = []


def hold(names: list[str]) -> None:
    """Until this process ends. In place of Snakemake's lock, which outlives a killed workflow."""
    for name in names:
        _held.append(FileLock(layout.LOCKS / f"{name}.lock", timeout=0))
        try:
            _held[-1].acquire()
        except Timeout:
            raise RenewNATError(f"Another workflow in this folder is at work on {name}.") from None


def has_started() -> bool:
    """Whether this process has started a workflow."""
    return bool(_held)


@contextmanager
def without_workflows(advice: str) -> Iterator[None]:
    with ExitStack() as held:
        try:
            for file in layout.LOCKS.glob("*.lock"):
                held.enter_context(FileLock(file, timeout=0))
        except Timeout:
            raise RenewNATError(f"A workflow is at work in this folder. {advice}") from None
        yield
