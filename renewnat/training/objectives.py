"""The training losses (Algorithm 1). Ids are (batch, length), padded on the right.

All chance comes from torch's global generator, which fairseq reseeds at each update.
"""

import torch
from torch import Tensor
from torch.nn import functional

from renewnat.config.models import NatTraining
from renewnat.model.renewnat import Encoded, RenewNAT
from renewnat.text.vocabulary import FIRST_WORD, MASK, PAD


def losses(
    model: RenewNAT, source: Tensor, target: Tensor, training: NatTraining, update: int
) -> dict[str, Tensor]:
    """The named terms of Eq. 11. Their sum is minimized."""
    encoded, length_logits = model.encode(source)
    ratio = glancing_ratio(training, update) if model.training else 0.0
    terms = {
        "pot": potential_loss(model, encoded, target, ratio, training.label_smoothing),
        "len": training.length_weight * length_loss(length_logits, source, target),
    }
    if model.renew_layers:
        terms["mlm"] = mlm_loss(model, encoded, target, training.label_smoothing)
    return terms


def potential_loss(
    model: RenewNAT, encoded: Encoded, target: Tensor, ratio: float, smoothing: float
) -> Tensor:
    """L_pot (Eq. 7). Glanced positions get the gold embedding as input, and no loss."""
    valid = target != PAD
    inputs = model.draft_input(encoded.source, valid)
    glanced = glance(model, encoded, inputs, target, ratio) if ratio else torch.zeros_like(valid)
    inputs = torch.where(glanced[..., None], model.embed(target), inputs)
    layers = model.draft(encoded, inputs, valid)  # several with DSLP
    counted = valid & ~glanced
    return torch.stack([word_loss(model, s, target, counted, smoothing) for s in layers]).mean()


def mlm_loss(model: RenewNAT, encoded: Encoded, target: Tensor, smoothing: float) -> Tensor:
    """L_mlm (Eq. 10)."""
    masked = uniform_mask(target != PAD)
    states = model.renew(encoded, target.masked_fill(masked, MASK))
    return word_loss(model, states, target, masked, smoothing)


def length_loss(logits: Tensor, source: Tensor, target: Tensor) -> Tensor:
    """L_len: the classes are the offsets T - S, from -limit to +limit."""
    limit = logits.size(1) // 2
    offset = (target != PAD).sum(1) - (source != PAD).sum(1)
    return functional.cross_entropy(logits.float(), offset.clamp(-limit, limit) + limit)


def word_loss(
    model: RenewNAT, states: Tensor, target: Tensor, counted: Tensor, smoothing: float
) -> Tensor:
    """The mean over the counted positions. A special symbol, such as <unk>, is no target."""
    counted = counted & (target >= FIRST_WORD)
    logits, columns = model.logits(states[counted]).float(), target[counted] - FIRST_WORD
    total = functional.cross_entropy(logits, columns, label_smoothing=smoothing, reduction="sum")
    return total / counted.sum().clamp(min=1)


def glancing_ratio(training: NatTraining, update: int) -> float:
    """GLAT's lambda, which moves linearly over the run."""
    first, last = training.glancing
    return first + (last - first) * min(update / training.updates, 1.0)


@torch.no_grad()
def glance(
    model: RenewNAT, encoded: Encoded, inputs: Tensor, target: Tensor, ratio: float
) -> Tensor:
    """floor(lambda x wrong tokens) positions of each sentence, drawn from all its positions."""
    valid = target != PAD
    guess = model.logits(model.draft(encoded, inputs, valid)[-1]).argmax(-1) + FIRST_WORD
    wrong = ((guess != target) & valid).sum(1)
    return sample_positions(valid, (ratio * wrong).floor())


def uniform_mask(valid: Tensor) -> Tensor:
    """Y_mask: the number of masks is uniform on 1..T."""
    lengths = valid.sum(1)
    counts = (torch.rand(lengths.shape, device=valid.device) * lengths).floor() + 1
    return sample_positions(valid, counts)


def sample_positions(valid: Tensor, counts: Tensor) -> Tensor:
    """counts[i] of sentence i's positions, drawn without replacement."""
    draws = torch.rand(valid.shape, device=valid.device).masked_fill(~valid, torch.inf)
    return valid & (draws.argsort(1).argsort(1) < counts[:, None])
