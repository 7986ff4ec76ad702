"""The graph's transitions, the loss over all its paths, and glancing at the best one."""

import torch
from torch import Tensor, nn

from renewnat.config.models import Architecture, NatTraining
from renewnat.model.losses import (
    IMPOSSIBLE,
    Drafted,
    glance,
    of_targets,
    steps,
    word_log_probabilities,
)
from renewnat.model.renewnat import Encoded, RenewNAT
from renewnat.text.vocabulary import FIRST_WORD, PAD


class Dat(RenewNAT):
    def __init__(self, architecture: Architecture) -> None:
        super().__init__(architecture)
        self.length = nn.Identity()  # no length is predicted
        self.link = nn.Linear(self.network.width, 2 * self.network.width, bias=False)

    def draft_lengths(self, encoded: Encoded) -> Tensor:
        return self.architecture.own.longest_draft(self.network, (encoded.source != PAD).sum(1))

    def draft_outputs(self, states: Tensor, valid: Tensor) -> tuple[Tensor, ...]:
        return (self.transitions(states, valid),)

    def transitions(self, states: Tensor, valid: Tensor) -> Tensor:
        """log E, (batch, L, L): from each vertex to each later one."""
        queries, keys = self.link(states).split([self.network.width] * 2, dim=-1)
        scores = (queries / self.network.width**0.5 @ keys.transpose(1, 2)).float()
        vertex = steps(valid.size(1), valid)
        barred = (vertex <= vertex[:, None]) | ~valid[:, None, :]
        return (
            scores.masked_fill(barred, IMPOSSIBLE).log_softmax(-1).masked_fill(barred, IMPOSSIBLE)
        )


def draft_losses(
    model: Dat,
    encoded: Encoded,
    target: Tensor,
    training: NatTraining,
    ratio: float,
    wants_guess: bool,
) -> Drafted:
    lengths, sizes = model.draft_lengths(encoded), (target != PAD).sum(1)
    longest = model.architecture.own.longest_draft(model.network, encoded.source.size(1))
    vertex = steps(longest, target)
    valid, fits = vertex < lengths[:, None], sizes + 2 <= lengths
    inputs = model.draft_input(encoded.source, valid)

    def graph(states: Tensor) -> tuple[Tensor, Tensor]:
        return word_log_probabilities(model, states), model.transitions(states, valid)

    shown = torch.zeros_like(valid)[..., None] & (target != PAD)[:, None, :]
    guess, confidence = target, None
    if ratio or wants_guess:
        with torch.no_grad():
            words, links = graph(model.draft(encoded, inputs, valid)[-1])
            path = best_path(of_targets(words, target), links, lengths, sizes)
            surest, word = words.max(-1)
            guess = (word + FIRST_WORD).gather(1, path).masked_fill(target == PAD, PAD)
            confidence = surest.gather(1, path).exp().masked_fill(target == PAD, 1)
            glanced = glance(guess, target, ratio) & fits[:, None]
            shown = (vertex[:, None] == path[:, None, :]) & glanced[:, None, :]  # (batch, L, T)

    seen = shown.any(2, keepdim=True)
    inputs = torch.where(seen, shown.to(inputs.dtype) @ model.embed(target), inputs)
    states = model.draft(encoded, inputs, valid)[-1]
    words, links = graph(states)
    # A glanced vertex writes the token that it was shown, at no loss.
    emitted = torch.where(seen, IMPOSSIBLE * ~shown, of_targets(words, target))
    loss = paths_loss(emitted, links, lengths, sizes)
    mean = (loss * fits).sum() / (sizes * fits).sum().clamp(min=1)
    return Drafted({"pot": mean}, guess, confidence, [states], valid & ~seen[..., 0])


def paths_loss(emitted: Tensor, links: Tensor, lengths: Tensor, sizes: Tensor) -> Tensor:
    """-log of the total probability of the paths that write each target.

    `emitted` is each vertex's log-probability of each target token: (batch, L, T).
    """
    reached = links[:, 0] + emitted[..., 0]  # of all ways to write the tokens so far, by vertex
    for index in range(1, emitted.size(2)):
        onwards = (reached[..., None] + links).logsumexp(1) + emitted[..., index]
        reached = torch.where((index < sizes)[:, None], onwards, reached)
    return -(reached + _into(links, lengths - 1)).logsumexp(1)


def best_path(emitted: Tensor, links: Tensor, lengths: Tensor, sizes: Tensor) -> Tensor:
    """The vertex of each target token on the likeliest such path: (batch, T)."""
    reached = [links[:, 0] + emitted[..., 0]]
    for index in range(1, emitted.size(2)):
        reached.append((reached[-1][..., None] + links).amax(1) + emitted[..., index])
    path = [lengths - 1]
    for index in reversed(range(emitted.size(2))):
        before = (reached[index] + _into(links, path[-1])).argmax(1)
        path.append(torch.where(index < sizes, before, path[-1]))
    return torch.stack(path[:0:-1], dim=1)


def _into(links: Tensor, vertex: Tensor) -> Tensor:
    """The transitions into one vertex of each graph: (batch, L)."""
    return links[steps(len(links), links), :, vertex]
