"""The paper's inference, on ids and confidences. An engine does the arithmetic."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from renewnat.config.models import Masking
from renewnat.methods.ctc.search import collapse
from renewnat.runtime.engine import Encoded, Engine, Ids, Mask, Probabilities
from renewnat.text.vocabulary import MASK, PAD

Sentence = list[int]
# Scores candidates[i] as a translation of sources[i]. Higher is better.
Ranker = Callable[[Sequence[Sentence], Sequence[Sentence]], Sequence[float]]


class Hypothesis(NamedTuple):
    tokens: Ids  # (batch, T), padded on the right
    confidence: Probabilities  # (batch, T), 1 at padding

    @classmethod
    def of(cls, tokens: Ids, confidence: Probabilities, lengths: Ids) -> "Hypothesis":
        """From the sentences' entries, one after the other."""
        valid = _first(lengths)
        padded = cls(np.full(valid.shape, PAD), np.ones(valid.shape, np.float32))
        padded.tokens[valid], padded.confidence[valid] = tokens, confidence
        return padded

    @property
    def valid(self) -> Mask:
        return self.tokens != PAD

    def sentences(self) -> list[Sentence]:
        return [row[row != PAD].tolist() for row in self.tokens]

    def mean_log_probability(self) -> Probabilities:
        return np.log(self.confidence).sum(1, dtype=np.float64) / self.valid.sum(1)


def decode(
    engine: Engine,
    sources: Sequence[Sentence],
    masking: Masking,
    length_beam: int = 1,
    ranker: Ranker | None = None,
    blank_penalty: float = 0.0,
    words: Ids | None = None,
) -> list[Sentence]:
    """One pass over sentences of 1 to max_length ids. A length beam m > 1 is NPD."""
    encoded, lengths = encode(engine, sources, words)
    lengths = candidate_lengths(lengths, length_beam, engine.architecture.max_draft_length)
    result = renew(engine, encoded, draft(engine, encoded, lengths.ravel(), blank_penalty), masking)

    candidates = result.sentences()
    if length_beam == 1:
        return candidates
    repeated = [source for source in sources for _ in range(length_beam)]
    scores = ranker(repeated, candidates) if ranker else result.mean_log_probability()
    best = np.reshape(scores, (-1, length_beam)).argmax(1)
    return [candidates[row * length_beam + choice] for row, choice in enumerate(best)]


def encode(
    engine: Engine, sources: Sequence[Sentence], words: Ids | None = None
) -> tuple[Encoded, Ids]:
    """E_X (Eq. 3) and the lengths of the drafts."""
    lengths = np.array([len(sentence) for sentence in sources])
    source = np.full((len(sources), lengths.max()), PAD)
    source[_first(lengths)] = np.concatenate(sources)
    encoded, predicted = engine.encode(source, words)
    return encoded, predicted.clip(1, engine.architecture.max_draft_length)


def candidate_lengths(predicted: Ids, length_beam: int, max_length: int) -> Ids:
    """With m = 5, the predicted length -2 .. +2."""
    offsets = np.arange(length_beam) - (length_beam - 1) // 2
    return (predicted[:, None] + offsets).clip(1, max_length)


def draft(engine: Engine, encoded: Encoded, lengths: Ids, blank_penalty: float = 0.0) -> Hypothesis:
    """The potential translation Y_pot (Eq. 4-6)."""
    found = engine.draft(encoded, _first(lengths))
    if found.blank is None:
        return Hypothesis.of(found.tokens, found.confidence, lengths)
    return Hypothesis.of(*collapse(found, _first(lengths), blank_penalty))


def unsure(draft: Hypothesis, masking: Masking) -> Mask:
    """Tokens below the threshold alpha, and each sentence's floor(delta T) least sure ones."""
    mask = draft.confidence < masking.alpha
    if masking.delta:
        rank = draft.confidence.argsort(1, kind="stable").argsort(1)
        share = masking.delta * draft.valid.sum(1, keepdims=True)
        mask |= rank < np.floor(share + 1e-9)  # 0.7 * 90 is 62.99... in floating point
    return draft.valid & mask


def renew(engine: Engine, encoded: Encoded, draft: Hypothesis, masking: Masking) -> Hypothesis:
    """Mask the draft's unsure tokens and predict them again (Eq. 8-9)."""
    masked = unsure(draft, masking)
    wanted = draft.valid if masking.renew_all else masked
    if not wanted.any():
        return draft
    # A source with nothing to renew, in any of its candidates, takes no second pass.
    sources = wanted.reshape(len(encoded.source), -1).sum(1) > 0
    rows = sources.repeat(len(wanted) // len(sources))
    inputs = np.where(masked, MASK, draft.tokens)[rows]
    found = engine.fill(encoded.rows(np.flatnonzero(sources)), inputs, wanted[rows])
    tokens, confidence = draft.tokens.copy(), draft.confidence.copy()
    tokens[wanted], confidence[wanted] = found.tokens, found.confidence
    return Hypothesis(tokens, confidence)


def _first(lengths: Ids) -> Mask:
    return np.arange(lengths.max()) < lengths[:, None]
