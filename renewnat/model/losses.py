"""What the base models' objectives are made of. Ids are (batch, length), padded on the right.

All chance comes from torch's global generator, which fairseq reseeds at each update.
"""

from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from renewnat.model.renewnat import Encoded, RenewNAT
from renewnat.text.vocabulary import FIRST_WORD, PAD

IMPOSSIBLE = -1e4  # a log-probability; with -inf, gradients are NaN
IGNORED = -100  # a target that takes no loss


class Drafted(NamedTuple):
    terms: dict[str, Tensor]
    guess: Tensor  # the draft's token for each target position, if that was asked for
    confidence: Tensor | None = None  # the probability of each of those tokens, and 1 at padding


def steps(count: int, like: Tensor) -> Tensor:
    return torch.arange(count, device=like.device)


def word_log_probabilities(model: RenewNAT, states: Tensor) -> Tensor:
    """(batch, L, words)."""
    return model.logits(states).float().log_softmax(-1)


def of_targets(words: Tensor, target: Tensor) -> Tensor:
    """Each position's log-probability of each target token: (batch, L, T). <unk> is no target."""
    columns = (target - FIRST_WORD).clamp(min=0)[:, None, :].expand(-1, words.size(1), -1)
    return words.gather(2, columns) * (target >= FIRST_WORD)[:, None, :]


def length_loss(encoded: Encoded, target: Tensor) -> Tensor:
    """L_len: the classes are the offsets T - S, from -limit to +limit."""
    source, _, logits = encoded
    assert logits is not None
    limit = logits.size(1) // 2
    offset = (target != PAD).sum(1) - (source != PAD).sum(1)
    return functional.cross_entropy(logits.float(), offset.clamp(-limit, limit) + limit)


def word_loss(
    model: RenewNAT, states: Tensor, target: Tensor, counted: Tensor, smoothing: float
) -> Tensor:
    """The mean over the counted positions. A special symbol, such as <unk>, is no target.

    In place of true and false, `counted` may hold a factor for each position's loss.
    """
    taken = counted.bool() & (target >= FIRST_WORD)
    count = taken.sum().clamp(min=1)
    if states.is_cpu:  # a GPU would have to wait until the host knows how many are taken
        states, target, counted, taken = (each[taken] for each in (states, target, counted, taken))
    logits = model.logits(states).float().flatten(0, -2)
    columns = (target - FIRST_WORD).masked_fill(~taken, IGNORED).flatten()
    options: dict[str, Any] = {"label_smoothing": smoothing, "ignore_index": IGNORED}
    if counted.dtype == torch.bool:
        return functional.cross_entropy(logits, columns, reduction="sum", **options) / count
    each = functional.cross_entropy(logits, columns, reduction="none", **options)
    return (counted.flatten() * each).sum() / count


def glance(guess: Tensor, target: Tensor, ratio: float) -> Tensor:
    """floor(lambda x wrong tokens) positions of each sentence, drawn from all its positions."""
    return sample_positions(target != PAD, (ratio * (guess != target).sum(1)).floor())


def uniform_mask(valid: Tensor) -> Tensor:
    """Y_mask: the number of masks is uniform on 1..T."""
    lengths = valid.sum(1)
    counts = (torch.rand(lengths.shape, device=valid.device) * lengths).floor() + 1
    return sample_positions(valid, counts)


def sample_positions(valid: Tensor, counts: Tensor) -> Tensor:
    """counts[i] of sentence i's positions, drawn without replacement."""
    draws = torch.rand(valid.shape, device=valid.device).masked_fill(~valid, torch.inf)
    return valid & (draws.argsort(1).argsort(1) < counts[:, None])
