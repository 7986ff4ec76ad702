"""Whether pairs are aligned: a long sentence has a long translation.

Only the correlation of the lengths counts, so a script that needs fewer characters is no matter.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from renewnat.stages.data.sources.text import Numbered

Lengths = NDArray[np.float64]  # logarithms
Spans = Iterable[tuple[int, int]]

SHIFTS = (1, -1, 2, -2, 3, -3, 4, -4, 5, -5)
REACH = max(SHIFTS)
WINDOW, WIDE_WINDOW = 20, 40  # neighbouring pairs that are judged together
SHORTEST = 20  # characters: the length of a word or two says little of its translation's
# Published corpora have short bad stretches, after which the sides meet again.
MAX_SHIFTED, MAX_UNRELATED = 0.1, 0.15  # of a source's pairs
LONGEST_SHIFT = 200  # pairs in a row, however large the source is
SORTED_STEP = 0.28  # in text sorted by length, neighbours differ by a smaller share than this


@dataclass
class Stretch:
    start: int  # among the source's pairs
    end: int
    number: int  # of its first pair, in the file

    def __len__(self) -> int:
        return self.end - self.start


class Alignment:
    """Judges one source, a block of pairs at a time."""

    def __init__(self) -> None:
        self._pairs = 0
        self._shifted: list[Stretch] = []
        self._unrelated: list[Stretch] = []

    def add(self, block: Sequence[Numbered]) -> None:
        pairs = [pair for pair in block if pair.first and pair.second]
        if len(pairs) >= WINDOW:
            lengths = np.log([(len(pair.first), len(pair.second)) for pair in pairs])
            # One line of an odd length must not decide a window.
            first, second = np.clip(lengths, *np.quantile(lengths, [0.02, 0.98], axis=0)).T
            shifted = list(_shifted(first, second))
            if not _is_sorted(first, second):
                self._extend(self._shifted, shifted, pairs)
                self._extend(self._unrelated, _unrelated(first, second), pairs)
            elif _covered(shifted) > LONGEST_SHIFT:  # fewer may seem shifted by chance
                self._extend(self._shifted, shifted, pairs)
        self._pairs += len(pairs)

    def _extend(self, stretches: list[Stretch], spans: Spans, pairs: list[Numbered]) -> None:
        for start, end in spans:
            if stretches and self._pairs + start < stretches[-1].end + WINDOW:
                stretches[-1].end = self._pairs + end
            else:
                number = pairs[start].number
                stretches.append(Stretch(self._pairs + start, self._pairs + end, number))

    def lost_from(self) -> int | None:
        """The number of the pair from which the lengths stop agreeing, if too many do not."""
        if self._shifted:
            longest, last = max(self._shifted, key=len), self._shifted[-1]
            total = sum(map(len, self._shifted))
            if len(longest) > LONGEST_SHIFT or total > MAX_SHIFTED * self._pairs:
                return longest.number
            if last.end > self._pairs - WINDOW:  # the sides never meet again
                return last.number
        if sum(map(len, self._unrelated)) > MAX_UNRELATED * self._pairs:
            return max(self._unrelated, key=len).number
        return None


def _is_sorted(first: Lengths, second: Lengths) -> bool:
    """By length. Then a neighbour's translation fits a sentence about as well as its own."""
    return bool(np.abs(np.diff([first, second])).mean() < SORTED_STEP)


def _covered(spans: Spans) -> int:
    return len({place for start, end in spans for place in range(start, end)})


def _shifted(first: Lengths, second: Lengths) -> Spans:
    """Where sentences fit a neighbour's translation far better than their own."""
    padded = np.pad(second, REACH, constant_values=np.median(second))
    moved = [padded[REACH + shift :][: len(first)] for shift in SHIFTS]
    own = _correlations(first, second, WINDOW)
    others = np.array([_correlations(first, each, WINDOW) for each in moved])
    best = others.max(axis=0)
    bad = _telling(first, second, WINDOW, 0.12) & (best > 0.7) & (own < 0.4) & (best > own + 0.45)
    for opening, closing in _runs(bad):
        gains = _misfits(first, second) - _misfits(first, moved[others[:, opening].argmax()])
        yield _onset(gains[: opening + WINDOW]), closing + WINDOW


def _unrelated(first: Lengths, second: Lengths) -> Spans:
    """Where the lengths of sentences say nothing of their translations'."""
    if len(first) < WIDE_WINDOW:
        return
    own = _correlations(first, second, WIDE_WINDOW)
    for opening, closing in _runs(_telling(first, second, WIDE_WINDOW, 0.2) & (own < 0.2)):
        misfits = _misfits(first, second)[: opening + WIDE_WINDOW]
        yield _onset(misfits - 0.7 * misfits[opening:].mean()), closing + WIDE_WINDOW


def _correlations(first: Lengths, second: Lengths, size: int) -> Lengths:
    """In each window of so many pairs."""

    def means(values: Lengths) -> Lengths:
        return np.convolve(values, np.full(size, 1 / size), "valid")

    covariance = means(first * second) - means(first) * means(second)
    variances = [means(side**2) - means(side) ** 2 + 1e-6 for side in (first, second)]
    return covariance / np.sqrt(variances[0] * variances[1])


def _telling(first: Lengths, second: Lengths, size: int, spread: float) -> NDArray[np.bool_]:
    """The windows of sentences whose lengths vary. In a corpus sorted by length, they do not."""
    windows = sliding_window_view(np.array([first, second]), size, axis=1)
    are_sentences = windows.mean(axis=2).max(axis=0) > np.log(SHORTEST)
    return are_sentences & (windows.std(axis=2).min(axis=0) > spread)


def _misfits(first: Lengths, second: Lengths) -> Lengths:
    return np.abs(first - second - np.median(first - second))


def _runs(marked: NDArray[np.bool_]) -> Spans:
    """The first and the last place of each run of marked ones."""
    edges = np.flatnonzero(np.diff(marked, prepend=False, append=False))
    return zip(edges[::2].tolist(), (edges[1::2] - 1).tolist(), strict=True)


def _onset(signs: Lengths) -> int:
    """The place from which on their sum is greatest."""
    return int(np.cumsum(signs[::-1])[::-1].argmax())
