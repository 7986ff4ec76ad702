"""A language model of the target's subwords: Kneser-Ney trigrams (Chen and Goodman, 1999).

An n-gram is one number, with its ids as the digits and the vocabulary's size as the base.
"""

from collections.abc import Iterable
from functools import cached_property
from itertools import chain
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import save

from renewnat.runtime.arrays import arrays_in
from renewnat.text.vocabulary import BOS, EOS

DISCOUNT = 0.75
MOST = 250_000  # n-grams of each order, the commonest. A loaded one takes about 100 bytes.
TABLES = "unigrams", "bigrams", "trigrams", "backoffs1", "backoffs2"

Array = NDArray[Any]
Table = tuple[Array, Array]  # n-grams, and a probability for each


class Trigrams:
    """Each table has logarithms. A history is the bigram of the last two ids."""

    def __init__(self, content: bytes) -> None:
        self.content = content
        arrays = arrays_in(content, "trigrams", [*TABLES, *(f"{name}.log" for name in TABLES)])
        self.tables = [(arrays[name], arrays[f"{name}.log"]) for name in TABLES]
        self.size = arrays["unigrams"].size
        self.start = BOS * self.size + BOS

    @cached_property
    def lookups(self) -> list[dict[int, float]]:
        """Made at their first use, which the compiled search never comes to."""
        return [
            dict(zip(ngrams.ravel().tolist(), logarithms.ravel().tolist(), strict=True))
            for ngrams, logarithms in self.tables
        ]

    def follow(self, history: int, token: int) -> tuple[int, float]:
        """The next history, and log P(token | history)."""
        unigrams, bigrams, trigrams, backoffs1, backoffs2 = self.lookups
        last = history % self.size
        bigram = last * self.size + token
        if (known := trigrams.get(history * self.size + token)) is not None:
            return bigram, known
        if (known := bigrams.get(bigram)) is None:
            known = backoffs1.get(last, 0.0) + unigrams[token]
        return bigram, backoffs2.get(history, 0.0) + known

    def prior(self, token: int) -> float:
        """log P(token), with no history."""
        return self.lookups[0][token]

    @classmethod
    def learn(cls, sentences: Iterable[list[int]], size: int) -> Self:
        ids = np.fromiter(chain.from_iterable((BOS, BOS, *s, EOS) for s in sentences), np.int64)
        seen = ((ids[:-2] * size + ids[1:-1]) * size + ids[2:])[ids[2:] != BOS]
        trigrams, counts = np.unique(seen, return_counts=True)
        # A shorter n-gram counts once for each token that it was seen to follow.
        bigrams, endings, followed = np.unique(
            trigrams % size**2, return_inverse=True, return_counts=True
        )
        one = 1.0 + np.bincount(bigrams % size, minlength=size)
        one /= one.sum()
        two, kept_two, backoffs1 = _interpolated(bigrams, followed, one[bigrams % size], size)
        _, kept_three, backoffs2 = _interpolated(trigrams, counts, two[endings], size)
        arrays: dict[str, Array] = {}
        tables = (np.arange(size), one), kept_two, kept_three, backoffs1, backoffs2
        for name, (ngrams, probabilities) in zip(TABLES, tables, strict=True):
            arrays |= {name: ngrams, f"{name}.log": np.log(probabilities).astype(np.float16)}
        return cls(save(arrays))


def _interpolated(
    ngrams: Array, counts: Array, shorter: Array, size: int
) -> tuple[Array, Table, Table]:
    """P of each n-gram; those that are kept; and what each history leaves to the shorter ones."""
    kept = counts > (np.sort(counts)[-MOST - 1] if len(counts) > MOST else 0)
    histories, history = np.unique(ngrams // size, return_inverse=True)
    own = kept * (counts - DISCOUNT) / np.bincount(history, counts)[history]
    left = 1 - np.bincount(history, own)
    mixed = own + left[history] * shorter
    return mixed, (ngrams[kept], mixed[kept]), (histories[left < 1], left[left < 1])
