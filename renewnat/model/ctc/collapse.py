"""From a draft with blanks to a plain one."""

from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from renewnat.config.base import Amount, Share
from renewnat.model.ctc.beam import MARGIN, Fluency, best_alignment
from renewnat.runtime.engine import Context, Engine, Ids, Mask, Prediction, Probabilities
from renewnat.runtime.search import Hypothesis, Search
from renewnat.runtime.trigrams import Trigrams
from renewnat.text.vocabulary import PAD

WORDS = 3  # of each position, from which the beam search chooses


class Collapse(Search):
    """Choose a word or the blank at each position. Then merge repeats, and drop blanks.

    A position is blank where the blank, less the penalty, is likelier than the best word. With a
    `trigram_weight`, a language model has its say too.
    """

    blank_penalty: float = 0.0
    trigram_weight: Annotated[Amount, Field(le=10)] = 0.0
    prior_share: Share = 0.0
    copy_bonus: Annotated[Amount, Field(le=100)] = 0.0

    tried: ClassVar[Mapping[str, Sequence[float]]] = {
        "blank_penalty": (0, 0.5, 1, 1.5, 2, 2.5, 3, 4)
    }

    @property
    def reads_trigrams(self) -> bool:
        return self.trigram_weight > 0

    def needs_words(self, *extras: Probabilities) -> Mask:
        """No word is likelier than 1, so elsewhere the blank must win."""
        return extras[0] <= self.blank_penalty + MARGIN * self.reads_trigrams

    def __call__(self, found: Prediction, valid: Mask) -> Hypothesis:
        blank = found.extras[0]
        tokens = np.where(blank - self.blank_penalty > np.log(found.confidence), PAD, found.tokens)
        return self._collapsed(tokens, found.confidence, blank, valid)

    def draft(
        self, engine: Engine, context: Context, valid: Mask, trigrams: Trigrams | None
    ) -> Hypothesis:
        if not self.reads_trigrams:
            return super().draft(engine, context, valid, trigrams)
        assert trigrams
        words, confidence, (blank,) = engine.draft(context, valid, self.needs_words, WORDS)
        tokens = np.column_stack([words, np.full(len(words), PAD)])
        scores = np.column_stack([np.log(confidence.clip(1e-30)), blank - self.blank_penalty])
        order = (-scores).argsort(1, kind="stable") + (WORDS + 1) * np.arange(len(words))[:, None]
        ranked = scores.take(order)
        close = ranked >= ranked[:, :1] - MARGIN
        numbers = order[close]
        choices = zip(
            ranked[close].tolist(), tokens.take(numbers).tolist(), numbers.tolist(), strict=True
        )
        positions = ([*islice(choices, count)] for count in close.sum(1).tolist())
        options = self.trigram_weight, self.prior_share, self.copy_bonus
        sources, chosen = context.source.tolist(), []
        candidates = len(valid) // len(sources)
        for row, length in enumerate(valid.sum(1).tolist()):
            fluency = Fluency(trigrams, *options, sources[row // candidates])
            chosen += best_alignment(islice(positions, length), fluency)
        return self._collapsed(
            tokens.take(chosen), np.exp(scores.take(chosen).clip(max=0)), blank, valid
        )

    def _collapsed(
        self, tokens: Ids, confidence: Probabilities, blank: Probabilities, valid: Mask
    ) -> Hypothesis:
        """A token is as sure as the surest position that wrote it."""
        confidence = confidence * np.exp(-np.logaddexp(0, blank - self.blank_penalty))
        rows, columns = np.nonzero(valid)
        begins = columns == 0
        begins[1:] |= tokens[1:] != tokens[:-1]
        (starts,) = begins.nonzero()
        written = tokens[starts] != PAD
        lengths = np.bincount(rows[starts][written], minlength=len(valid))
        surest = np.maximum.reduceat(confidence, starts)
        hypothesis = Hypothesis.of(tokens[starts][written], surest[written], lengths)

        # A draft that is at a loss writes a few sure tokens, among many doubtful blanks.
        is_blank = tokens == PAD
        of_blanks = -np.logaddexp(0, -blank[is_blank])
        sums = np.bincount(rows[is_blank], of_blanks, len(valid))
        return hypothesis._replace(unwritten=sums.astype(np.float32))
