"""The training losses (Algorithm 1). Ids are (batch, length), padded on the right."""

from pkgutil import resolve_name

import torch
from torch import Tensor

from renewnat.config.methods import STRATEGIES
from renewnat.config.models import NatTraining
from renewnat.model.losses import Drafted, glance, length_loss, word_loss
from renewnat.model.renewnat import Encoded, RenewNAT
from renewnat.text.vocabulary import PAD


def losses(
    model: RenewNAT, source: Tensor, target: Tensor, training: NatTraining, update: int
) -> dict[str, Tensor]:
    """The named terms of Eq. 11. Their sum is minimized."""
    encoded = model.encode(source)
    ratio = glancing_ratio(training, update) if model.training else 0.0
    objective = resolve_name(model.architecture.method.objective)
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
    wants_guess: bool,
) -> Drafted:
    """L_pot and L_len, with glancing at this ratio."""
    guess = first_guess(model, encoded, target != PAD) if ratio or wants_guess else target
    glanced = glance(guess, target, ratio)
    terms = {
        "pot": potential_loss(model, encoded, target, glanced, training.label_smoothing),
        "len": training.length_weight * length_loss(encoded, target),
    }
    return Drafted(terms, guess)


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


def glancing_ratio(training: NatTraining, update: int) -> float:
    """GLAT's lambda, which moves linearly over the run."""
    first, last = training.glancing
    return first + (last - first) * min(update / training.updates, 1.0)


@torch.no_grad()
def first_guess(model: RenewNAT, encoded: Encoded, valid: Tensor) -> Tensor:
    """The draft at the gold length, made without a glance at the target."""
    states = model.draft(encoded, model.draft_input(encoded.source, valid), valid)[-1]
    return model.likeliest(states).masked_fill(~valid, PAD)
