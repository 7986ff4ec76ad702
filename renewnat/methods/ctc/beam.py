"""Beam search for the alignment that the draft and a language model like best together.

Positions choose independently, so a draft may write a word twice, or half of each of two phrasings.
"""

from collections.abc import Iterable
from math import inf
from typing import Any

from renewnat.runtime.trigrams import Trigrams
from renewnat.text.vocabulary import EOS, PAD

WIDTH = 4
MARGIN = 3.0  # a choice or an alignment that is so far behind the best, in log-odds, is dropped

Choice = tuple[float, int, int]  # its log-probability, its token or <pad>, and its number


def best_alignment(
    positions: Iterable[list[Choice]], trigrams: Trigrams, weight: float
) -> list[int]:
    """The number of each position's choice, which come likeliest first.

    An alignment scores its choices, and `weight` times the log-probability of what it writes.
    """
    follow = trigrams.follow
    # A score, the history, the last position's token, and the choices as (earlier ones, last).
    beam: list[tuple[float, int, int, Any]] = [(0.0, trigrams.start, PAD, None)]
    for choices in positions:
        reached: dict[tuple[int, int], tuple[float, int, int, Any]] = {}
        floor = -inf
        for before, history, last, path in beam:
            for log_probability, token, number in choices:
                if (score := before + log_probability) < floor:
                    break
                after = history
                if token != PAD and token != last:
                    after, fluency = follow(history, token)
                    score += weight * fluency
                rival = reached.get(state := (after, token))
                if score >= floor and (rival is None or score > rival[0]):
                    reached[state] = score, after, token, (path, number)
                    if score - MARGIN > floor:
                        floor = score - MARGIN
        beam = sorted(reached.values(), reverse=True)[:WIDTH]

    *_, path = max(beam, key=lambda each: each[0] + weight * follow(each[1], EOS)[1])
    numbers = []
    while path:
        path, number = path
        numbers.append(number)
    return numbers[::-1]
