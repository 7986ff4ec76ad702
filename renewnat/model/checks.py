"""`renewnat check`: what must hold of a user's method, tried on a tiny network."""

import traceback
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from renewnat.config.decoding import Decoding
from renewnat.config.loading import merged
from renewnat.config.methods import (
    BASE_MODELS,
    DRAFT_LOSSES,
    BaseModel,
    DecodingRule,
    DraftLoss,
    Strategy,
)
from renewnat.config.models import AUTHORS_NETWORK, Architecture, NatTraining
from renewnat.config.plugins import LOADED, load_all
from renewnat.config.presets import Nat
from renewnat.errors import RenewNATError
from renewnat.model.losses import Drafted
from renewnat.model.objectives import draft_losses, losses, mlm_example
from renewnat.model.renewnat import RenewNAT, build
from renewnat.model.torch_engine import TorchEngine
from renewnat.runtime.algorithm import decode
from renewnat.runtime.rule import Rule
from renewnat.runtime.search import Hypothesis
from renewnat.text.vocabulary import FIRST_WORD, MASK, PAD

WORDS = 40
TOLERANCE = 1e-3
FITTING_STEPS = 60


class Subject(NamedTuple):
    model: RenewNAT
    training: NatTraining
    decoding: Decoding


class Outcome(NamedTuple):
    method: str
    name: str
    fault: str | None


@cache
def _preset() -> Nat:
    return merged([], {}).presets["tiny"].nat


def _subject(base_model: str, form: str, rule: str | None = None, **training: str) -> Subject:
    torch.manual_seed(0)
    preset = _preset()
    sizes = {"width": 16, "feed_forward": 32, "encoder_layers": 1, "decoder_layers": 5}
    network = preset.network.but(**sizes, renew_layers=2 if BASE_MODELS[base_model].drafts else 0)
    network = network.but(form=form, **AUTHORS_NETWORK if form == "authors" else {})
    model = build(
        Architecture(network=network, base_model=base_model, vocabulary_size=WORDS, max_length=32)
    )
    with torch.no_grad():  # a weight that starts at 0 would hide the faults behind it
        for parameter in model.parameters():
            parameter.add_(0.1 * torch.randn_like(parameter))
    return Subject(model, preset.training.but(**training), Decoding(rule=rule))


def _batch(*lengths: int) -> Tensor:
    rows = [torch.randint(FIRST_WORD, WORDS, (length,)) for length in lengths]
    return pad_sequence(rows, batch_first=True, padding_value=PAD)


def _require(holds: object, fault: str) -> None:
    if not holds:
        raise RenewNATError(fault)


def _states(model: RenewNAT, source: Tensor, target: Tensor) -> dict[str, Tensor]:
    """Of each step of inference, for the first sentence. A source has two candidates."""
    source, target = model.form.with_ends(source), model.form.with_ends(target)
    encoded, target = model.encode(source), target.repeat_interleave(2, dim=0)
    valid = target != PAD
    states = {"encode": encoded.memory[0, source[0] != PAD]}
    if model.draft_layers:
        drafted = model.draft(encoded, model.draft_input(source, valid), valid)[-1]
        states["draft"] = drafted[0, valid[0]]
    if model.renew_layers:
        states["renew"] = model.renew(encoded, target)[0, valid[0]]
    return states


def _is_close(one: Tensor, other: Tensor) -> bool:
    return one.shape == other.shape and torch.allclose(one, other, atol=TOLERANCE)


def _backward(subject: Subject, source: Tensor, target: Tensor, update: int = 0) -> list[str]:
    """Adds to the gradients, and returns the names of the parameters that still have none."""
    terms = losses(subject.model, source, target, subject.training, update)
    for name, term in terms.items():
        _require(term.isfinite(), f"the loss {name!r} is {term.item()}.")
    torch.stack(list(terms.values())).sum().backward()
    idle = []
    for name, parameter in subject.model.named_parameters():
        if parameter.grad is None or not parameter.grad.any():
            idle.append(name)
        else:
            _require(parameter.grad.isfinite().all(), f"the gradient of {name} is not finite.")
    return idle


def _fit(subject: Subject, source: Tensor, target: Tensor) -> None:
    """Teaches the draft this batch with the ordinary loss, as a first stage of training would."""
    model, form = subject.model, subject.model.form
    optimizer = torch.optim.Adam(model.parameters(), lr=0.01)
    for _ in range(FITTING_STEPS):
        encoded = model.encode(form.with_ends(source))
        drafted = draft_losses(model, encoded, form.with_ends(target), subject.training, 0, False)
        drafted.terms["pot"].backward()
        optimizer.step()
        model.zero_grad()


def gradients(subject: Subject) -> None:
    _backward(subject, _batch(1, 9), _batch(9, 1))
    subject.model.zero_grad()
    source, target = _batch(7, 4, 6), _batch(5, 8, 6)
    idle = _backward(subject, source, target)
    if idle and subject.model.architecture.method.takes_authors_form:
        _fit(subject, source, target)  # a loss may ignore unlikely tokens, or start late
        still_idle = _backward(subject, source, target, subject.training.updates - 1)
        idle = [name for name in idle if name in still_idle]
    if idle:
        raise RenewNATError(
            f"{idle[0]} gets no gradient. Either no loss depends on it, or the loss ignores every "
            "token of this tiny network."
        )


def devices(subject: Subject) -> None:
    """With `meta` as the default device, a tensor that names none is as lost as beside a GPU."""
    source, target = _batch(7, 4), _batch(5, 8)
    try:
        with torch.device("meta"):
            losses(subject.model, source, target, subject.training, 0)
    except (RuntimeError, NotImplementedError) as error:
        if "meta" not in str(error).lower():
            raise
        raise RenewNATError("a tensor is made without device=, which fails on a GPU.") from error


def seeding(subject: Subject) -> None:
    source, target, found = _batch(*[9] * 8), _batch(*[9] * 8), []
    for _ in range(2):
        torch.manual_seed(1)
        found.append(sum(losses(subject.model, source, target, subject.training, 0).values()))
    _require(found[0] == found[1], "it draws from another generator than torch's own.")


@torch.no_grad()
def padding(subject: Subject) -> None:
    model, source, target = subject.model.eval(), _batch(3, 9), _batch(4, 11)
    padded, alone = _states(model, source, target), _states(model, source[:1, :3], target[:1, :4])
    for step in padded:
        _require(_is_close(padded[step], alone[step]), f"it changes the states of {step!r}.")


def batching(subject: Subject) -> None:
    architecture, engine = subject.model.architecture, TorchEngine(subject.model.eval())
    sources = [_batch(length)[0].tolist() for length in (5, 1, 12, 8)]
    decoding = subject.decoding.over(architecture.own.decoding)
    if architecture.method.drafts:
        decoding = decoding.but(
            delta=0.5, length_beam=3 if architecture.method.predicts_length else 1
        )
    together = decode(engine, sources, decoding).final.sentences()
    alone = [decode(engine, [source], decoding).final.sentences()[0] for source in sources]
    _require(together == alone, "a sentence's translation depends on the others in its batch.")


def example(subject: Subject) -> None:
    """Of a strategy."""
    target = _batch(*range(1, 21))
    valid = target != PAD
    guess = torch.where(torch.rand(target.shape) < 0.5, _batch(*range(1, 21)), target)
    given = target, guess, torch.rand(target.shape).masked_fill(~valid, 1)
    copies = [each.clone() for each in given]
    drafted = Drafted({}, guess=copies[1], confidence=copies[2])
    inputs, counted = mlm_example(copies[0], drafted, subject.training)
    _require(all(map(torch.equal, given, copies)), "it changes its arguments in place.")
    _require(inputs.shape == counted.shape == target.shape, "give both in the target's shape.")
    _require(torch.equal(inputs != PAD, valid), "Y' must have padding just where the target has.")
    known = (inputs == MASK) | (inputs == PAD) | ((inputs >= FIRST_WORD) & (inputs < WORDS))
    _require(inputs.dtype == target.dtype and known.all(), "Y' must hold words and MASK.")
    _require(not counted[~valid].any(), "padding takes a loss.")
    _require((counted >= 0).all(), "a position's loss has a negative weight.")


def interface(subject: Subject) -> None:
    """Of a decoding rule."""
    rule = subject.decoding.made_rule()
    rewrites = type(rule).rewrite is not Rule.rewrite
    _require(rule.chooses_masks or rewrites, "it does nothing: define `mask` or `rewrite`.")
    sources = [_batch(length)[0].tolist() for length in (5, 1, 12, 8)]
    draft = decode(TorchEngine(subject.model.eval()), sources, Decoding()).draft
    masked = rule.mask(draft, draft.valid)
    is_mask = isinstance(masked, np.ndarray) and masked.dtype == bool
    _require(
        is_mask and masked.shape == draft.tokens.shape,
        "`mask` must return a NumPy array of booleans, in the shape of draft.tokens.",
    )
    _require(
        isinstance(rule.rewrite(draft), Hypothesis),
        "`rewrite` must return final._replace(tokens=...).",
    )


def translations(subject: Subject) -> None:
    """Of a decoding rule."""
    sources = [_batch(length)[0].tolist() for length in (5, 1, 12, 8)]
    engine = TorchEngine(subject.model.eval())
    final = decode(engine, sources, subject.decoding.but(delta=0.5)).final
    _require(len(final.tokens) == len(sources), "keep one row for each sentence.")
    _require(final.tokens.shape == final.confidence.shape, "keep a confidence for each token.")
    is_known = (
        final.tokens.dtype.kind == "i" and ((final.tokens >= 0) & (final.tokens < WORDS)).all()
    )
    _require(is_known, "the tokens must be ids of the vocabulary.")


Property = Callable[[Subject], None]


def _fault(tried: Property, base_model: str, **method: str) -> str | None:
    """It must hold in every form that a preset can give the base model."""
    form = "scaled"
    try:
        tried(_subject(base_model, form, **method))
        if BASE_MODELS[base_model].takes_authors_form:
            form = "authors"
            tried(_subject(base_model, form, **method))
    except Exception as error:
        files = {str(plugin.file) for plugin in LOADED.values()}
        frames = traceback.extract_tb((error.__cause__ or error).__traceback__)
        places = [f"{f.filename}, line {f.lineno}: " for f in frames if f.filename in files]
        cause = str(error) if isinstance(error, RenewNATError) else repr(error)
        where = " (only in the authors' form)" if form == "authors" else ""
        return "".join(places[-1:]) + cause + where
    return None


def of_base_model(name: str) -> Iterator[Outcome]:
    for tried in (gradients, devices, seeding, padding, batching):
        yield Outcome(name, tried.__name__, _fault(tried, name))


def of_strategy(name: str) -> Iterator[Outcome]:
    for tried in (example, gradients, devices, seeding):
        yield Outcome(name, tried.__name__, _fault(tried, "glat", strategy=name))


def of_loss(name: str) -> Iterator[Outcome]:
    for tried in (gradients, devices, seeding):
        yield Outcome(name, tried.__name__, _fault(tried, "glat", draft_loss=name))
    if not DRAFT_LOSSES[name].needs_target_length:
        longer = next(each for each, model in BASE_MODELS.items() if not model.predicts_length)
        yield Outcome(name, "longer_draft", _fault(seeding, longer, draft_loss=name))


def of_rule(name: str) -> Iterator[Outcome]:
    for tried in (interface, translations, batching):
        yield Outcome(name, tried.__name__, _fault(tried, "glat", rule=name))


CHECKS: dict[type, Callable[[str], Iterator[Outcome]]] = {
    BaseModel: of_base_model,
    Strategy: of_strategy,
    DraftLoss: of_loss,
    DecodingRule: of_rule,
}


def check(files: list[Path]) -> Iterator[Outcome]:
    torch.set_num_threads(1)
    methods = [method for plugin in load_all(files) for method in plugin.methods]
    if not methods:
        raise RenewNATError(
            f"{files[-1]} adds nothing to BASE_MODELS, STRATEGIES, DRAFT_LOSSES or DECODING_RULES."
        )
    for kind, name in methods:
        yield from CHECKS[kind](name)
