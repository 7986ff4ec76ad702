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
from renewnat.model.forms import Form
from renewnat.model.losses import Drafted, glance, length_loss, word_loss
from renewnat.model.renewnat import Encoded, RenewNAT
from renewnat.text.vocabulary import MASK, PAD


def losses(
    model: RenewNAT, source: Tensor, target: Tensor, training: NatTraining, update: int
) -> dict[str, Tensor]:
    """The named terms of Eq. 11, for sentences of words alone. Their sum is minimized."""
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
    length_weight = training.length_weight * model.form.length_share(glanced, target != PAD)
    terms = {
        "pot": potential_loss(model, encoded, target, glanced, training.label_smoothing),
        "len": length_weight * length_loss(encoded, target),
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
    """L_mlm (Eq. 10). A strategy sees only the target's words, so it is the same in every form."""
    form = model.form
    inputs, counted = mlm_example(target, _at_the_words(drafted, target, form), training)
    states = form.between_ends(model.renew(encoded, form.with_ends(inputs)))
    return word_loss(model, states, target, counted, training.label_smoothing)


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
