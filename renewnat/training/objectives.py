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
    guess, glanced = target, torch.zeros_like(target, dtype=torch.bool)
    if ratio or training.strategy != "target_tokens":
        guess = first_guess(model, encoded, target != PAD)
    if ratio:
        glanced = glance(guess, target, ratio)
    terms = {
        "pot": potential_loss(model, encoded, target, glanced, training.label_smoothing),
        "len": training.length_weight * length_loss(length_logits, source, target),
    }
    if model.renew_layers:
        terms["mlm"] = mlm_loss(model, encoded, target, guess, training)
    return terms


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
    inputs, counted = mlm_example(target, guess, training)
    return word_loss(model, model.renew(encoded, inputs), target, counted, training.label_smoothing)


def mlm_example(target: Tensor, guess: Tensor, training: NatTraining) -> tuple[Tensor, Tensor]:
    """Y' and the positions that take a loss, for each strategy of Table 3."""
    valid = target != PAD
    masked = uniform_mask(valid)

    def swapped(share: float) -> Tensor:
        return valid & (torch.rand(valid.shape, device=valid.device) < share)

    match training.strategy:
        case "target_tokens":
            return target.masked_fill(masked, MASK), masked
        case "output_tokens":
            return guess.masked_fill(masked, MASK), masked
        case "mixed_tokens":
            mixed = torch.where(swapped(training.mixed_share), guess, target)
            return mixed.masked_fill(masked, MASK), masked
        case "renew_completely":
            return guess, valid
        case "cmlmc":
            drafted = swapped(training.cmlmc_share)
            return torch.where(drafted, guess, target).masked_fill(masked, MASK), masked | drafted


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
def first_guess(model: RenewNAT, encoded: Encoded, valid: Tensor) -> Tensor:
    """The draft at the gold length, made without a glance at the target."""
    states = model.draft(encoded, model.draft_input(encoded.source, valid), valid)[-1]
    return (model.logits(states).argmax(-1) + FIRST_WORD).masked_fill(~valid, PAD)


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
