"""The training losses (Algorithm 1). Ids are (batch, length), padded on the right."""

from collections.abc import Callable
from functools import cache
from inspect import signature
from pkgutil import resolve_name

import torch
from torch import Tensor

from renewnat.config.methods import STRATEGIES
from renewnat.config.models import NatTraining
from renewnat.errors import RenewNATError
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
    wants_guess = STRATEGIES[training.strategy].reads_draft or reads_confidence(training)
    drafted = Drafted(*objective(model, encoded, target, training, ratio, wants_guess))
    if not model.renew_layers:
        return drafted.terms
    return drafted.terms | {"mlm": mlm_loss(model, encoded, target, drafted, training)}


def draft_losses(
    model: RenewNAT,
    encoded: Encoded,
    target: Tensor,
    training: NatTraining,
    ratio: float,
    wants_guess: bool,
) -> Drafted:
    """L_pot and L_len, with glancing at this ratio."""
    guess, confidence = target, None
    if reads_confidence(training):
        guess, confidence = first_guess_and_confidence(model, encoded, target != PAD)
    elif ratio or wants_guess:
        guess = first_guess(model, encoded, target != PAD)
    glanced = glance(guess, target, ratio)
    terms = {
        "pot": potential_loss(model, encoded, target, glanced, training.label_smoothing),
        "len": training.length_weight * length_loss(encoded, target),
    }
    return Drafted(terms, guess, confidence)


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
    model: RenewNAT, encoded: Encoded, target: Tensor, drafted: Drafted, training: NatTraining
) -> Tensor:
    """L_mlm (Eq. 10)."""
    inputs, counted = mlm_example(target, drafted, training)
    return word_loss(model, model.renew(encoded, inputs), target, counted, training.label_smoothing)


def mlm_example(target: Tensor, drafted: Drafted, training: NatTraining) -> tuple[Tensor, Tensor]:
    """Y', and what takes a loss. A strategy gets `confidence` and `options` if it names them."""
    strategy = resolve_name(STRATEGIES[training.strategy].example)
    asked: dict[str, object] = {}
    if "options" in _parameters(strategy):
        asked["options"] = training.options()
    if "confidence" in _parameters(strategy):
        if drafted.confidence is None:
            raise RenewNATError(
                f"The strategy {training.strategy} reads the draft's confidence, so the base "
                "model's objective must return it: Drafted(terms, guess, confidence)."
            )
        asked["confidence"] = drafted.confidence
    return strategy(target, drafted.guess, training, **asked)


def reads_confidence(training: NatTraining) -> bool:
    return "confidence" in _parameters(resolve_name(STRATEGIES[training.strategy].example))


@cache
def _parameters(strategy: Callable[..., object]) -> set[str]:
    """Those after the three that every strategy has."""
    return set(list(signature(strategy).parameters)[3:])


def glancing_ratio(training: NatTraining, update: int) -> float:
    """GLAT's lambda, which moves linearly over the run."""
    first, last = training.glancing
    return first + (last - first) * min(update / training.updates, 1.0)


@torch.no_grad()
def first_guess(model: RenewNAT, encoded: Encoded, valid: Tensor) -> Tensor:
    """The draft at the gold length, made without a glance at the target."""
    states = model.draft(encoded, model.draft_input(encoded.source, valid), valid)[-1]
    return model.likeliest(states).masked_fill(~valid, PAD)


@torch.no_grad()
def first_guess_and_confidence(
    model: RenewNAT, encoded: Encoded, valid: Tensor
) -> tuple[Tensor, Tensor]:
    """Apart from `first_guess`, as the softmax takes time that few strategies need."""
    states = model.draft(encoded, model.draft_input(encoded.source, valid), valid)[-1]
    guess, confidence = model.predict(states)
    return guess.masked_fill(~valid, PAD), confidence.masked_fill(~valid, 1)
