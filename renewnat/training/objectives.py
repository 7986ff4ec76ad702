"""The training losses (Algorithm 1). Ids are (batch, length), padded on the right.

All chance comes from torch's global generator, which fairseq reseeds at each update.
"""

from pkgutil import resolve_name
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from renewnat.config.methods import BASE_MODELS, STRATEGIES
from renewnat.config.models import NatTraining
from renewnat.model.renewnat import Encoded, RenewNAT
from renewnat.text.vocabulary import FIRST_WORD, PAD


class Drafted(NamedTuple):
    terms: dict[str, Tensor]
    guess: Tensor  # the draft's token for each target position, if that was asked for


def losses(
    model: RenewNAT, source: Tensor, target: Tensor, training: NatTraining, update: int
) -> dict[str, Tensor]:
    """The named terms of Eq. 11. Their sum is minimized."""
    encoded = model.encode(source)
    ratio = glancing_ratio(training, update) if model.training else 0.0
    objective = resolve_name(BASE_MODELS[model.architecture.base_model].objective)
    reads_draft = STRATEGIES[training.strategy].reads_draft
    terms, guess = objective(model, encoded, target, training, ratio, reads_draft)
    if model.renew_layers:
        terms["mlm"] = mlm_loss(model, encoded, target, guess, training)
    return terms


def draft_losses(
    model: RenewNAT,
    encoded: Encoded,
    target: Tensor,
    training: NatTraining,
    ratio: float,
    guess: bool,
) -> Drafted:
    """L_pot and L_len, with glancing at this ratio."""
    guessed = first_guess(model, encoded, target != PAD) if ratio or guess else target
    glanced = glance(guessed, target, ratio)
    terms = {
        "pot": potential_loss(model, encoded, target, glanced, training.label_smoothing),
        "len": training.length_weight * length_loss(encoded, target),
    }
    return Drafted(terms, guessed)


def potential_loss(
    model: RenewNAT, encoded: Encoded, target: Tensor, glanced: Tensor, smoothing: float
) -> Tensor:
    """L_pot (Eq. 7). Glanced positions get the gold embedding as input, and no loss."""
    valid = target != PAD
    inputs = model.draft_input(encoded.source, valid)
    inputs = torch.where(glanced[..., None], model.embed(target), inputs)
    layers = model.draft(encoded, inputs, valid)  # several with DSLP
    counted = valid & ~glanced
    return torch.stack([word_loss(model, s, target, counted, smoothing) for s in layers]).mean()


def mlm_loss(
    model: RenewNAT, encoded: Encoded, target: Tensor, guess: Tensor, training: NatTraining
) -> Tensor:
    """L_mlm (Eq. 10)."""
    inputs, counted = resolve_name(STRATEGIES[training.strategy].example)(target, guess, training)
    return word_loss(model, model.renew(encoded, inputs), target, counted, training.label_smoothing)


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
def first_guess(model: RenewNAT, encoded: Encoded, valid: Tensor) -> Tensor:
    """The draft at the gold length, made without a glance at the target."""
    states = model.draft(encoded, model.draft_input(encoded.source, valid), valid)[-1]
    return model.likeliest(states).masked_fill(~valid, PAD)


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
