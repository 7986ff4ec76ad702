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
from renewnat.model.draft_loss import OwnLoss
from renewnat.model.forms import Form
from renewnat.model.losses import Drafted, glance, length_loss, word_loss
from renewnat.model.renewnat import Encoded, RenewNAT
from renewnat.text.vocabulary import MASK, PAD


def losses(
    model: RenewNAT,
    source: Tensor,
    target: Tensor,
    training: NatTraining,
    update: int,
    logged: dict[str, Tensor] | None = None,
) -> dict[str, Tensor]:
    """The named terms of Eq. 11, for sentences of words alone. Their sum is minimized.

    `logged` receives the values that a `training.draft_loss` logs.
    """
    form = model.form
    encoded = model.encode(form.with_ends(source))
    ratio = glancing_ratio(training, update) if model.training else 0.0
    if ratio and form.shares_dropout:
        encoded = encoded._replace(dropout_seed=int(torch.randint(2**31, (), device="cpu")))
    objective = resolve_name(model.architecture.method.objective)
    wants_guess = STRATEGIES[training.strategy].reads_draft or reads_confidence(training)
    drafted = Drafted(
        *objective(model, encoded, form.with_ends(target), training, ratio, wants_guess)
    )
    terms, own_loss = dict(drafted.terms), None
    if training.draft_loss:
        own_loss = OwnLoss(model, encoded, training, update, {} if logged is None else logged)
    if own_loss and model.draft_layers:
        terms["pot"] = own_loss.of_draft(drafted, form.with_ends(target))
    if model.renew_layers:
        terms["mlm"] = mlm_loss(model, encoded, target, drafted, training, own_loss)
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
    guess, confidence = target, None
    if reads_confidence(training):
        guess, confidence = first_guess_and_confidence(model, encoded, target != PAD)
    elif ratio or wants_guess:
        guess = first_guess(model, encoded, target != PAD)
    glanced = glance(guess, target, ratio)
    length_weight = training.length_weight * model.form.length_share(glanced, target != PAD)
    layers = glanced_draft(model, encoded, target, glanced)
    counted = (target != PAD) & ~glanced
    terms = {
        "pot": potential_loss(model, layers, target, counted, training.label_smoothing),
        "len": length_weight * length_loss(encoded, target),
    }
    return Drafted(terms, guess, confidence, layers, counted)


def glanced_draft(
    model: RenewNAT, encoded: Encoded, target: Tensor, glanced: Tensor
) -> list[Tensor]:
    """The states of each layer that predicts. Glanced positions get the gold embedding as input."""
    valid = target != PAD
    inputs = model.draft_input(encoded.source, valid)
    inputs = torch.where(glanced[..., None], model.embed(target), inputs)
    return model.draft(encoded, inputs, valid)


def potential_loss(
    model: RenewNAT, layers: list[Tensor], target: Tensor, counted: Tensor, smoothing: float
) -> Tensor:
    """L_pot (Eq. 7). With DSLP it is the mean over several layers."""
    return torch.stack([word_loss(model, s, target, counted, smoothing) for s in layers]).mean()


def mlm_loss(
    model: RenewNAT,
    encoded: Encoded,
    target: Tensor,
    drafted: Drafted,
    training: NatTraining,
    own_loss: OwnLoss | None = None,
) -> Tensor:
    """L_mlm (Eq. 10). A strategy sees only the target's words, so it is the same in every form."""
    form = model.form
    inputs, counted = mlm_example(target, _at_the_words(drafted, target, form), training)
    states = form.between_ends(model.renew(encoded, form.with_ends(inputs)))
    loss = word_loss(model, states, target, counted, training.label_smoothing)
    if own_loss and not model.draft_layers:  # Mask-Predict drafts with these layers
        return own_loss.of_layers([states], target, counted.bool(), loss)
    return loss


def _at_the_words(drafted: Drafted, words: Tensor, form: Form) -> Drafted:
    padding = words == PAD
    guess = form.between_ends(drafted.guess)
    guess = guess.masked_fill(guess == PAD, MASK)  # a guess of <pad> would cut Y' short
    confidence = drafted.confidence
    if confidence is not None:
        confidence = form.between_ends(confidence).masked_fill(padding, 1)
    return Drafted(drafted.terms, guess.masked_fill(padding, PAD), confidence)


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
