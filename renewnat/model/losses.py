"""What the base models' objectives are made of. Ids are (batch, length), padded on the right.

All chance comes from torch's global generator, which fairseq reseeds at each update.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from renewnat.model.renewnat import Encoded, RenewNAT
from renewnat.text.vocabulary import FIRST_WORD, PAD, UNK

IMPOSSIBLE = -1e4  # a log-probability; with -inf, gradients are NaN


class Drafted(NamedTuple):
    terms: dict[str, Tensor]
    guess: Tensor  # the draft's token for each target position, if that was asked for
    confidence: Tensor | None = None  # the probability of each of those tokens, and 1 at padding
    # For `training.draft_loss`: the states of each layer that predicts, and where they take a loss.
    layers: Sequence[Tensor] = ()
    counted: Tensor | None = None


def steps(count: int, like: Tensor) -> Tensor:
    return torch.arange(count, device=like.device)


def word_log_probabilities(model: RenewNAT, states: Tensor) -> Tensor:
    """(batch, L, words). Column i is the id FIRST_WORD + i, and any special symbols come last."""
    found = model.logits(states).float().log_softmax(-1)
    specials = FIRST_WORD - model.form.first_predicted
    return found.roll(-specials, -1) if specials else found


def of_targets(words: Tensor, target: Tensor) -> Tensor:
    """Each position's log-probability of each target token: (batch, L, T). <unk> is no target."""
    columns = (target - FIRST_WORD) % words.size(2)
    found = words.gather(2, columns[:, None, :].expand(-1, words.size(1), -1))
    return found * ((target != PAD) & (target != UNK))[:, None, :]


def length_loss(encoded: Encoded, target: Tensor) -> Tensor:
    """L_len. A length beyond the classes counts as the nearest of them."""
    logits = encoded.length_logits
    assert logits is not None and encoded.first_length is not None
    classes = (target != PAD).sum(1) - encoded.first_length
    return functional.cross_entropy(logits.float(), classes.clamp(0, logits.size(1) - 1))


def word_loss(
    model: RenewNAT, states: Tensor, target: Tensor, counted: Tensor, smoothing: float
) -> Tensor:
    """The mean over the counted positions. A symbol that cannot be predicted is no target.

    In place of true and false, `counted` may hold a factor for each position's loss.
    """
    first = model.form.first_predicted
    taken = counted.bool() & (target >= first) & (target != PAD)
    count = taken.sum().clamp(min=1)
    if states.is_cpu:  # a GPU would have to wait until the host knows how many are taken
        states, target, counted, taken = (each[taken] for each in (states, target, counted, taken))
    # A CPU keeps bfloat16 logits as they are: widening them would take a tenth of an update.
    precision = None if states.is_cpu else torch.float32
    log_probabilities = model.logits(states).log_softmax(-1, dtype=precision)
    columns = (target - first).clamp(min=0)
    each = -log_probabilities.gather(-1, columns[..., None])[..., 0].float()
    if smoothing:
        each = (1 - smoothing) * each - smoothing * log_probabilities.mean(-1, dtype=torch.float32)
    return (taken * counted * each).sum() / count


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
