"""Timing translators side by side, from raw text to raw text, each at its own best settings."""

from collections.abc import Callable, Iterable, Sequence
from heapq import nsmallest
from itertools import product
from time import perf_counter
from typing import NamedTuple

import numpy as np

from renewnat.runtime.translator import Translator

FINALISTS, TURNS = 4, 5


class Layout(NamedTuple):
    threads: int
    workers: int = 1
    batch: int = 1
    shortlist: bool = False


class Entrant(NamedTuple):
    translate: Callable[[list[str]], list[str]]
    layout: Layout

    @classmethod
    def of(cls, translator: Translator, layout: Layout) -> "Entrant":
        return cls(lambda lines: translator.translate(lines, batch_size=layout.batch), layout)

    def __call__(self, lines: list[str]) -> list[str]:
        """At batch size 1, a line is answered before the next is seen."""
        calls = [lines] if self.layout.batch > 1 else [[line] for line in lines]
        return [output for each in calls for output in self.translate(each)]


class Timed(NamedTuple):
    seconds: list[float]  # of each turn
    outputs: list[str]


def layouts(
    cores: int, batches: Sequence[int], shortlists: Sequence[bool] = (False,)
) -> list[Layout]:
    """The cores work on one translation, or on a batch each. For a small model one may be best."""
    shares = (1, 1), (cores, 1), (1, cores)
    combined = product(shares, batches, shortlists)
    found = (Layout(*share, batch, listed) for share, batch, listed in combined)
    return [each for each in dict.fromkeys(found) if each.batch > 1 or each.workers == 1]


def take_turns(entrants: Sequence[Entrant], turns: Iterable[list[str]]) -> list[Timed]:
    """A slow spell of the machine hits them all alike.

    A GPU has finished when the clock stops, as its results are text by then.
    """
    results = [Timed([], []) for _ in entrants]
    for lines in turns:
        for entrant, timed in zip(entrants, results, strict=True):
            start = perf_counter()
            timed.outputs.extend(entrant(lines))
            timed.seconds.append(perf_counter() - start)
    return results


def fastest(candidates: Iterable[Entrant], lines: list[str]) -> Entrant:
    """A heat for each, and a final in turns, so that a slow spell of the machine does not choose.

    From a generator, only the finalists stay in memory.
    """

    def heat(entrant: Entrant) -> float:
        warm_up = lines[: entrant.layout.batch * entrant.layout.workers]
        return take_turns([entrant], [warm_up, lines])[0].seconds[-1]

    finalists = nsmallest(FINALISTS, candidates, key=heat)
    final = take_turns(finalists, [lines] * TURNS)
    return finalists[np.argmin([np.median(each.seconds) for each in final])]


def quartiles(values: Iterable[float]) -> list[float]:
    return np.percentile([*values], [25, 50, 75]).tolist()
