"""The MLM strategies of Table 3. Each returns Y', and the positions that take a loss.

`target` is the gold sentence, and `guess` the draft's prediction for each of its positions.
"""

import torch
from torch import Tensor

from renewnat.config.models import NatTraining
from renewnat.model.losses import uniform_mask
from renewnat.text.vocabulary import MASK, PAD

Example = tuple[Tensor, Tensor]


def target_tokens(target: Tensor, guess: Tensor, training: NatTraining) -> Example:
    return _masked(target)


def output_tokens(target: Tensor, guess: Tensor, training: NatTraining) -> Example:
    return _masked(guess)


def mixed_tokens(target: Tensor, guess: Tensor, training: NatTraining) -> Example:
    return _masked(torch.where(_share_of(target, training.mixed_share), guess, target))


def renew_completely(target: Tensor, guess: Tensor, training: NatTraining) -> Example:
    return guess, target != PAD


def cmlmc(target: Tensor, guess: Tensor, training: NatTraining) -> Example:
    swapped = _share_of(target, training.cmlmc_share)
    inputs, masked = _masked(torch.where(swapped, guess, target))
    return inputs, masked | swapped


def _masked(tokens: Tensor) -> Example:
    masked = uniform_mask(tokens != PAD)
    return tokens.masked_fill(masked, MASK), masked


def _share_of(tokens: Tensor, share: float) -> Tensor:
    return (tokens != PAD) & (torch.rand(tokens.shape, device=tokens.device) < share)
