"""A sequence-level loss: the F1 of bigrams, over all alignments (Shao and Feng, 2022)."""

import torch
from torch import Tensor
from torch.nn import functional

from renewnat.model.losses import steps
from renewnat.text.vocabulary import PAD


def expected_bigrams(blank: Tensor, tokens: Tensor, target: Tensor) -> Tensor:
    """How often each of the target's bigrams is written, anywhere: (batch, T - 1).

    `blank` (batch, L) and `tokens` (batch, L, T) are log-probabilities.
    """
    before = blank.cumsum(1)
    between = (before - blank)[:, None, :] - before[:, :, None]  # [i, j]: only blanks part them
    distance = steps(blank.size(1), blank) - steps(blank.size(1), blank)[:, None]
    apart = between.masked_fill(distance < 2, -torch.inf).exp()
    first, second = tokens[..., :-1].exp(), tokens[..., 1:].exp()
    adjacent = (first[:, :-1] * second[:, 1:]).sum(1) * (target[:, :-1] != target[:, 1:])
    return (first * (apart @ second)).sum(1) + adjacent  # adjacent equal tokens would merge


def expected_length(written: Tensor) -> Tensor:
    """From each position's probability of each word: a word counts unless it repeats."""
    return written.sum((1, 2)) - (written[:, 1:] * written[:, :-1]).sum((1, 2))


def bigram_f1(blank_logits: Tensor, words: Tensor, tokens: Tensor, target: Tensor) -> Tensor:
    """Of each sentence. A bigram's count is clipped by its count in the target."""
    blank, word = (
        functional.logsigmoid(blank_logits),
        functional.logsigmoid(-blank_logits)[..., None],
    )
    counts = expected_bigrams(blank, word + tokens, target)
    same = target[:, :, None] == target[:, None, :]
    true_counts = (same[:, :-1, :-1] & same[:, 1:, 1:]).sum(2)
    real = target[:, 1:] != PAD
    matched = ((counts / true_counts).clamp(max=1) * real).sum(1)  # a share for each occurrence
    written = (expected_length((word + words).exp()) - 1).clamp(min=0)
    return 2 * matched / (written + real.sum(1)).clamp(min=1)
