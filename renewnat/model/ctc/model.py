"""The blank, the loss over all alignments, and glancing at the best one."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from renewnat.config.models import Architecture, NatTraining
from renewnat.model.ctc.bigrams import bigram_f1
from renewnat.model.losses import (
    IMPOSSIBLE,
    Drafted,
    of_targets,
    sample_positions,
    steps,
    word_log_probabilities,
)
from renewnat.model.renewnat import Encoded, RenewNAT
from renewnat.text.vocabulary import BOS, FIRST_WORD, PAD

BLANK = BOS  # a glanced blank needs an embedding, and NAT has no other use for this one


class Ctc(RenewNAT):
    def __init__(self, architecture: Architecture) -> None:
        super().__init__(architecture)
        self.length = nn.Identity()  # no length is predicted
        self.blank = nn.Linear(self.network.width, 1)

    def draft_lengths(self, encoded: Encoded) -> Tensor:
        return self.network.upsampling * (encoded.source != PAD).sum(1)

    def draft_outputs(self, states: Tensor, valid: Tensor) -> tuple[Tensor, ...]:
        return (self.blank_logits(states),)

    def blank_logits(self, states: Tensor) -> Tensor:
        return self.blank(states)[..., 0].float()


def draft_losses(
    model: Ctc,
    encoded: Encoded,
    target: Tensor,
    training: NatTraining,
    ratio: float,
    wants_guess: bool,
) -> Drafted:
    lengths = model.draft_lengths(encoded)
    valid = steps(model.network.upsampling * encoded.source.size(1), target) < lengths[:, None]
    inputs = model.draft_input(encoded.source, valid)
    symbols = functional.pad(target, (1, 0), value=BLANK)  # label i stands for symbols[i]
    # Equal tokens share a label, as only a blank can part them.
    labels = (target[:, :, None] == target[:, None, :]).byte().argmax(-1) + 1
    sizes = (target != PAD).sum(1)
    repeats = ((target[:, 1:] == target[:, :-1]) & (target[:, 1:] != PAD)).sum(1)
    fits = sizes + repeats <= lengths

    glanced, aligned = torch.zeros_like(valid), torch.zeros_like(valid).long()
    guess, confidence = target, None
    if ratio or wants_guess:
        with torch.no_grad():
            states = model.draft(encoded, inputs, valid)[-1]
            words = word_log_probabilities(model, states)
            emitted = emissions(model, states, words, target)
            path = best_alignment(emitted, labels, lengths, sizes)
            aligned = torch.where(path % 2 == 1, labels.gather(1, (path - 1).clamp(min=0) // 2), 0)
            surest, word = words.max(-1)
            word += FIRST_WORD
            predicted = word.masked_fill(model.blank_logits(states) > surest, BLANK)
            wrong = valid & fits[:, None] & (predicted != symbols.gather(1, aligned))
            glanced = sample_positions(valid, (ratio * wrong.sum(1)).floor())
            starts = (path[:, None, :] == 2 * steps(target.size(1), target)[:, None] + 1).byte()
            guess = word.gather(1, starts.argmax(-1)).masked_fill(target == PAD, PAD)
            confidence = surest.gather(1, starts.argmax(-1)).exp().masked_fill(target == PAD, 1)

    inputs = torch.where(glanced[..., None], model.embed(symbols.gather(1, aligned)), inputs)
    states = model.draft(encoded, inputs, valid)[-1]
    words = word_log_probabilities(model, states)  # given that a position is not blank
    if model.architecture.own.loss == "bigrams":
        blank = model.blank_logits(states).masked_fill(~valid, -IMPOSSIBLE)
        f1 = bigram_f1(blank, words, of_targets(words, target), target)
        return Drafted({"pot": 1 - f1.mean()}, guess, confidence, [states], valid & ~glanced)
    # A glanced position writes what it was shown, at no loss.
    shown = torch.where(aligned[..., None] == steps(symbols.size(1), target), 0, IMPOSSIBLE)
    emitted = torch.where(glanced[..., None], shown, emissions(model, states, words, target))
    loss = alignment_loss(emitted, labels, valid, sizes)
    mean = (loss * fits).sum() / (sizes * fits).sum().clamp(min=1)
    return Drafted({"pot": mean}, guess, confidence, [states], valid & ~glanced)


def emissions(model: Ctc, states: Tensor, words: Tensor, target: Tensor) -> Tensor:
    """Each position's log-probability of the blank and of each target token: (batch, L, 1 + T)."""
    tokens = of_targets(words, target)
    blank = model.blank_logits(states)[..., None]
    return torch.cat([functional.logsigmoid(blank), functional.logsigmoid(-blank) + tokens], dim=2)


def alignment_loss(emitted: Tensor, labels: Tensor, valid: Tensor, sizes: Tensor) -> Tensor:
    """-log of the total probability of each sentence's alignments."""
    # ctc_loss wants columns that sum to 1, and is slow on a whole vocabulary. So it gets the
    # target's columns, rescaled, and the scale is put back after it.
    scale = emitted.logsumexp(-1, keepdim=True)
    rescaled = (emitted - scale).transpose(0, 1)
    loss = functional.ctc_loss(
        rescaled, labels, valid.sum(1), sizes, reduction="none", zero_infinity=True
    )
    return loss - (scale[..., 0] * valid).sum(1)


def best_alignment(emitted: Tensor, labels: Tensor, lengths: Tensor, sizes: Tensor) -> Tensor:
    """Viterbi's path, (batch, L). State 2i + 1 is target token i, and even states are blanks."""
    columns = functional.pad(labels[..., None], (1, 0)).flatten(1)
    columns = functional.pad(columns, (0, 1))  # blank, y1, blank, ..., yT, blank
    scores = emitted.gather(2, columns[:, None, :].expand(-1, emitted.size(1), -1))
    may_skip = columns != functional.pad(columns, (2, 0))[:, :-2]  # the blank between two tokens

    best = torch.full_like(scores[:, 0], -torch.inf)
    best[:, 0] = 0
    moves = []
    for position, score in enumerate(scores.unbind(1)):
        before = functional.pad(best, (2, 0), value=-torch.inf)
        ways = [best, before[:, 1:-1], before[:, :-2].masked_fill(~may_skip, -torch.inf)]
        reached, move = torch.stack(ways, dim=-1).max(-1)
        running = (position < lengths)[:, None]
        best = torch.where(running, reached + score, best)
        moves.append(move * running)

    last = 2 * sizes[:, None]
    path = [last - (best.gather(1, last - 1) > best.gather(1, last)).long()]
    for move in reversed(moves[1:]):
        path.append(path[-1] - move.gather(1, path[-1]))
    return torch.cat(path[::-1], dim=1)
