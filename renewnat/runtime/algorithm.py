"""The paper's inference, on ids and confidences. An engine does the arithmetic."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from renewnat.config.decoding import Decoding
from renewnat.runtime.engine import Context, Engine, Ids, Mask, Probabilities
from renewnat.runtime.search import Hypothesis, Sentence, first, named_search
from renewnat.runtime.trigrams import Trigrams
from renewnat.text.vocabulary import MASK, PAD

# Scores candidates[i] as a translation of sources[i]. Higher is better.
Ranker = Callable[[Sequence[Sentence], Sequence[Sentence]], Sequence[float]]


class Decoded(NamedTuple):
    draft: Hypothesis
    final: Hypothesis


def decode(
    engine: Engine,
    sources: Sequence[Sentence],
    decoding: Decoding,
    words: Ids | None = None,
    teacher: Ranker | None = None,
    trigrams: Trigrams | None = None,
) -> Decoded:
    """For sentences of 1 to max_length ids. A length beam m > 1 is NPD."""
    beam = decoding.length_beam
    context, lengths = encode(engine, sources, words)
    if beam > 1:
        lengths = candidate_lengths(lengths, beam, engine.architecture.max_draft_length).ravel()
    drafted = draft(engine, context, lengths, decoding, trigrams)
    final = renew(engine, context, drafted, decoding) if decoding.renews else drafted
    if beam == 1:
        return Decoded(drafted, final)

    if decoding.ranker == "teacher":
        assert teacher
        scores = np.array(teacher([s for s in sources for _ in range(beam)], final.sentences()))
    else:
        scores = final.mean_log_probability()
        if engine.architecture.method.weighs_length:
            scores += length_log_probability(context.offsets, sources, lengths) / lengths
    best = beam * np.arange(len(sources)) + scores.reshape(-1, beam).argmax(1)
    return Decoded(drafted.rows(best), final.rows(best))


def encode(
    engine: Engine, sources: Sequence[Sentence], words: Ids | None = None
) -> tuple[Context, Ids]:
    """E_X (Eq. 3) and the lengths of the drafts."""
    lengths = np.array([len(sentence) for sentence in sources])
    source = np.full((len(sources), lengths.max()), PAD)
    source[first(lengths)] = np.concatenate(sources)
    context, predicted = engine.encode(source, words)
    return context, predicted.clip(1, engine.architecture.max_draft_length)


def candidate_lengths(predicted: Ids, length_beam: int, max_length: int) -> Ids:
    """With m = 5, the predicted length -2 .. +2."""
    offsets = np.arange(length_beam) - (length_beam - 1) // 2
    return (predicted[:, None] + offsets).clip(1, max_length)


def length_log_probability(
    offsets: Probabilities, sources: Sequence[Sentence], lengths: Ids
) -> Probabilities:
    """log P(T | X) of each candidate. Without it, a sentence cut short is as likely as a whole."""
    limit = offsets.shape[1] // 2
    tried = lengths.reshape(len(sources), -1) - [[len(source)] for source in sources]
    return np.take_along_axis(offsets, tried.clip(-limit, limit) + limit, 1).ravel()


def draft(
    engine: Engine,
    context: Context,
    lengths: Ids,
    decoding: Decoding,
    trigrams: Trigrams | None = None,
) -> Hypothesis:
    """The potential translation Y_pot (Eq. 4-6). With K = N it is all masks."""
    method, valid = engine.architecture.method, first(lengths)
    if not method.drafts:
        return Hypothesis(np.where(valid, MASK, PAD), (~valid).astype(np.float32))
    return named_search(method.search, **decoding.search).draft(engine, context, valid, trigrams)


def unsure(draft: Hypothesis, decoding: Decoding) -> Mask:
    """Tokens below the threshold alpha, and each sentence's floor(delta T) least sure ones."""
    mask = draft.valid & (draft.confidence < decoding.alpha)
    if decoding.delta:
        share = decoding.delta * draft.valid.sum(1)
        mask |= least_sure(draft, np.floor(share + 1e-9))  # 0.7 * 90 is 62.99... in floating point
    return mask


def least_sure(hypothesis: Hypothesis, counts: Ids) -> Mask:
    rank = hypothesis.confidence.argsort(1, kind="stable").argsort(1)
    return hypothesis.valid & (rank < counts[:, None])


def renew(engine: Engine, context: Context, draft: Hypothesis, decoding: Decoding) -> Hypothesis:
    """Mask the draft's unsure tokens and predict them again (Eq. 8-9).

    Over several passes the number of masks falls linearly, as in Mask-Predict.
    """
    result, masked, passes = draft, unsure(draft, decoding), decoding.passes
    counts = masked.sum(1)
    for done in range(passes):
        if done:
            masked = least_sure(result, counts * (passes - done) // passes)
        wanted = draft.valid if decoding.renew_all else masked
        if wanted.any():
            result = _predict_again(engine, context, result, masked, wanted)
    return result


def _predict_again(
    engine: Engine, context: Context, before: Hypothesis, masked: Mask, wanted: Mask
) -> Hypothesis:
    # A source with nothing to renew, in any of its candidates, takes no pass.
    sources = wanted.reshape(len(context.source), -1).sum(1) > 0
    rows = sources.repeat(len(wanted) // len(sources))
    inputs = np.where(masked, MASK, before.tokens)[rows]
    found = engine.renew(context, np.flatnonzero(sources), inputs, wanted[rows])
    tokens, confidence = before.tokens.copy(), before.confidence.copy()
    tokens[wanted], confidence[wanted] = found.tokens, found.confidence
    return Hypothesis(tokens, confidence, before.unwritten)
