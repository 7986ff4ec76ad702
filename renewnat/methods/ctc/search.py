"""From a draft with blanks to a plain one."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

import numpy as np

from renewnat.runtime.engine import Mask, Prediction, Probabilities
from renewnat.runtime.search import Hypothesis, Search
from renewnat.text.vocabulary import PAD


class Collapse(Search):
    """Merge repeats, then drop blanks.

    A position is blank where the blank, less the penalty, is likelier than the best word. A token
    is as sure as the surest position that wrote it.
    """

    blank_penalty: float = 0.0

    tried: ClassVar[Mapping[str, Sequence[float]]] = {
        "blank_penalty": (0, 0.5, 1, 1.5, 2, 2.5, 3, 4)
    }

    def needs_words(self, *extras: Probabilities) -> Mask:
        """No word is likelier than 1, so elsewhere the blank must win."""
        return extras[0] <= self.blank_penalty

    def __call__(self, found: Prediction, valid: Mask) -> Hypothesis:
        blank = found.extras[0] - self.blank_penalty
        tokens = np.where(blank > np.log(found.confidence), PAD, found.tokens)
        confidence = found.confidence * np.exp(-np.logaddexp(0, blank))
        rows, columns = np.nonzero(valid)
        begins = columns == 0
        begins[1:] |= tokens[1:] != tokens[:-1]
        (starts,) = begins.nonzero()
        written = tokens[starts] != PAD
        lengths = np.bincount(rows[starts][written], minlength=len(valid))
        surest = np.maximum.reduceat(confidence, starts)
        return Hypothesis.of(tokens[starts][written], surest[written], lengths)
