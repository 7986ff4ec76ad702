"""The paper's inference, on ids and confidences. An engine does the arithmetic."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from renewnat.config.decoding import Decoding
from renewnat.config.models import Architecture
from renewnat.runtime.engine import Context, Engine, Ids, Mask, Probabilities
from renewnat.runtime.search import Hypothesis, Sentence, first, named_search
from renewnat.runtime.trigrams import Trigrams
from renewnat.text.vocabulary import FIRST_WORD, MASK, PAD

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
    reference_lengths: Ids | None = None,
) -> Decoded:
    """For sentences of 1 to max_length ids. A length beam m > 1 is NPD."""
    architecture, beam = engine.architecture, decoding.length_beam
    context, lengths = encode(engine, sources, words)
    if reference_lengths is not None:  # an oracle
        lengths, beam = allowed(reference_lengths + architecture.form.ends, architecture), 1
    if beam > 1:
        lengths = allowed(candidate_lengths(lengths, beam), architecture).ravel()
    drafted = draft(engine, context, lengths, decoding, trigrams)
    final = drafted
    if decoding.renews or decoding.rule:
        final = renew(engine, context, drafted, decoding)

    if beam > 1:
        if decoding.ranker == "teacher":
            assert teacher
            scores = np.array(teacher([s for s in sources for _ in range(beam)], final.sentences()))
        else:
            scores = architecture.form.score(final)
            if weight := decoding.length_weight or architecture.method.weighs_length:
                of_lengths = length_log_probability(engine, context, sources, lengths)
                scores += weight * of_lengths / lengths
        best = beam * np.arange(len(sources)) + scores.reshape(-1, beam).argmax(1)
        drafted, final = drafted.rows(best), final.rows(best)
    if rule := decoding.made_rule():
        final = rule.rewrite(final)
    return Decoded(drafted, final)


def encode(
    engine: Engine, sources: Sequence[Sentence], words: Ids | None = None
) -> tuple[Context, Ids]:
    """E_X (Eq. 3) and the lengths of the drafts."""
    sources = [*map(engine.architecture.form.sentence, sources)]
    lengths = np.array([len(sentence) for sentence in sources])
    source = np.full((len(sources), lengths.max()), PAD)
    source[first(lengths)] = np.concatenate(sources)
    context, predicted = engine.encode(source, words)
    return context, allowed(predicted, engine.architecture)


def allowed(lengths: Ids, architecture: Architecture) -> Ids:
    return lengths.clip(architecture.form.shortest_draft, architecture.max_draft_length)


def candidate_lengths(predicted: Ids, length_beam: int) -> Ids:
    """With m = 5, the predicted length -2 .. +2."""
    return predicted[:, None] + np.arange(length_beam) - (length_beam - 1) // 2


def length_log_probability(
    engine: Engine, context: Context, sources: Sequence[Sentence], lengths: Ids
) -> Probabilities:
    """log P(T | X) of each candidate. Without it, a sentence cut short is as likely as a whole."""
    form, logits = engine.architecture.form, context.length_logits
    source_lengths = np.array([[len(source) + form.ends] for source in sources])
    classes = lengths.reshape(len(sources), -1) - form.length_of_first_class(source_lengths)
    found = np.take_along_axis(logits, classes.clip(0, form.length_classes - 1), 1)
    return (found - np.logaddexp.reduce(logits, axis=1, keepdims=True)).ravel()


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
    mask |= draft.tokens == MASK  # the authors' form can predict it
    if decoding.delta:
        share = decoding.delta * draft.valid.sum(1)
        mask |= least_sure(draft, np.floor(share + 1e-9))  # 0.7 * 90 is 62.99... in floating point
    return mask


def first_mask(draft: Hypothesis, decoding: Decoding) -> Mask:
    """The unsure tokens, unless a decoding rule chooses others."""
    masked = unsure(draft, decoding) & decoding.renews
    if decoding.passes and (rule := decoding.made_rule()):
        masked = (draft.valid & rule.mask(draft, masked)) | (masked & (draft.tokens == MASK))
    return masked


def least_sure(hypothesis: Hypothesis, counts: Ids) -> Mask:
    confidence = np.where(hypothesis.valid, hypothesis.confidence, np.inf)
    rank = confidence.argsort(1, kind="stable").argsort(1)
    return hypothesis.valid & (rank < counts[:, None])


def renew(engine: Engine, context: Context, draft: Hypothesis, decoding: Decoding) -> Hypothesis:
    """Mask the draft's unsure tokens and predict them again (Eq. 8-9).

    Over several passes the number of masks falls linearly, as in Mask-Predict.
    """
    result, masked, passes = draft, first_mask(draft, decoding), decoding.passes
    counts = masked.sum(1)
    for done in range(passes):
        if done:
            masked = least_sure(result, counts * (passes - done) // passes)
        wanted = masked | (result.tokens >= FIRST_WORD) if decoding.renew_all else masked
        if wanted.any():
            result = _predict_again(engine, context, result, masked, wanted)
    return result


def _predict_again(
    engine: Engine, context: Context, before: Hypothesis, masked: Mask, wanted: Mask
) -> Hypothesis:
    # A source with nothing to renew, in any of its candidates, takes no pass.
    sources = wanted.reshape(len(context.source), -1).sum(1) > 0
    rows = sources.repeat(len(wanted) // len(sources))
    # A position that has predicted <pad> is padding from then on, so it moves to the end.
    order = np.argsort(~before.valid, axis=1, kind="stable")
    inputs = np.take_along_axis(np.where(masked, MASK, before.tokens), order, 1)
    asked = np.take_along_axis(wanted, order, 1)
    found = engine.renew(context, np.flatnonzero(sources), inputs[rows], asked[rows])
    tokens, confidence = before.tokens.copy(), before.confidence.copy()
    tokens[wanted], confidence[wanted] = found.tokens, found.confidence
    return Hypothesis(tokens, confidence, before.unwritten)
