"""Beam search for the alignment that the draft and a language model like best together.

Positions choose independently, so a draft may write a word twice, or half of each of two phrasings.
"""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from math import inf
from typing import Any, NamedTuple

from renewnat.runtime.trigrams import Trigrams
from renewnat.text.vocabulary import EOS, PAD

WIDTH = 4
MARGIN = 3.0  # a choice or an alignment that is so far behind the best, in log-odds, is dropped

Choice = tuple[float, int, int]  # its log-probability, its token or <pad>, and its number


class Fluency(NamedTuple):
    """What the language model adds to an alignment's score for each token that it writes."""

    trigrams: Trigrams
    weight: float
    prior_share: float = 0.0
    copy_bonus: float = 0.0
    source: Sequence[int] = ()

    def follow(self, history: int, token: int) -> tuple[int, float]:
        """The next history, and the token's score."""
        after, score = self.trigrams.follow(history, token)
        # The draft knows too which words are rare. Counted twice, they would be left out.
        score -= self.prior_share * self.trigrams.prior(token)
        if token in self.source:  # such as a piece of a name, which no trigram can foresee
            score += self.copy_bonus
            if (history % self.trigrams.size, token) in pairwise(self.source):  # the name goes on
                score += self.copy_bonus
        return after, self.weight * score


def best_alignment(positions: Iterable[list[Choice]], fluency: Fluency) -> list[int]:
    """The number of each position's choice, which come likeliest first.

    An alignment scores its choices, and the fluency of what it writes.
    """
    follow = fluency.follow
    # A score, the history, the last position's token, and the choices as (earlier ones, last).
    beam: list[tuple[float, int, int, Any]] = [(0.0, fluency.trigrams.start, PAD, None)]
    for choices in positions:
        reached: dict[tuple[int, int], tuple[float, int, int, Any]] = {}
        floor = -inf
        for before, history, last, path in beam:
            for log_probability, token, number in choices:
                if (score := before + log_probability) < floor:
                    break
                after = history
                if token != PAD and token != last:
                    after, added = follow(history, token)
                    score += added
                rival = reached.get(state := (after, token))
                if score >= floor and (rival is None or score > rival[0]):
                    reached[state] = score, after, token, (path, number)
                    if score - MARGIN > floor:
                        floor = score - MARGIN
        beam = sorted(reached.values(), reverse=True)[:WIDTH]

    *_, path = max(beam, key=lambda each: each[0] + follow(each[1], EOS)[1])
    numbers = []
    while path:
        path, number = path
        numbers.append(number)
    return numbers[::-1]
