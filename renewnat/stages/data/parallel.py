"""Mapping over a corpus on several cores, in order and in bounded memory."""

import multiprocessing
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

CHUNK = 500
MAX_PROCESSES = 8  # each holds a tokenizer and a cache of its own

_function: Callable[[Any], Any]


def _adopt(function: Callable[[Any], Any]) -> None:
    global _function
    _function = function


def _call(item: Any) -> Any:
    return _function(item)


def parallel_map(
    function: Callable[[Item], Result], items: Iterable[Item], processes: int
) -> Iterator[Result]:
    if processes == 1:
        yield from map(function, items)
        return
    processes, remaining = min(processes, MAX_PROCESSES), iter(items)
    # Forked, so that the function need not be pickled. In blocks, as Pool reads all its input.
    with multiprocessing.get_context("fork").Pool(processes, _adopt, (function,)) as pool:
        while block := list(islice(remaining, 8 * CHUNK * processes)):
            yield from pool.map(_call, block, CHUNK)
