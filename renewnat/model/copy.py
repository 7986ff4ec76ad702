"""The copy functions f of Eq. 4.

Each maps the sources to the draft's input (batch, T, width). It gets the target's position
embeddings (T, width) and its `valid` mask too.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from renewnat.config.models import NatNetwork
from renewnat.model.forms import Form


class Sources(NamedTuple):
    words: Tensor  # emb(X): (batch, S, width)
    positions: Tensor  # (S, width)
    valid: Tensor  # (batch, S)


def _steps(valid: Tensor) -> Tensor:
    return torch.arange(valid.size(1), device=valid.device)


def aligned_position(source_valid: Tensor, valid: Tensor) -> Tensor:
    """t (S-1)/(T-1) for each target position t: (batch, T)."""
    last_source = source_valid.sum(1, keepdim=True) - 1
    last_target = (valid.sum(1, keepdim=True) - 1).clamp(min=1)  # T = 1 takes position 0
    return (_steps(valid) * valid * last_source).float() / last_target.float()


def _mix(scores: Tensor, values: Tensor, source_valid: Tensor) -> Tensor:
    weights = scores.where(source_valid[:, None, :], -torch.inf).softmax(-1)
    return weights.to(values.dtype) @ values


class UniformCopy(nn.Module):
    def forward(self, sources: Sources, _: Tensor, valid: Tensor) -> Tensor:
        nearest = aligned_position(sources.valid, valid).round().long()
        return sources.words.gather(1, nearest[..., None].expand(-1, -1, sources.words.size(2)))


class SoftCopy(nn.Module):
    def __init__(self, temperature: float) -> None:
        super().__init__()
        self.temperature = temperature

    def forward(self, sources: Sources, _: Tensor, valid: Tensor) -> Tensor:
        aligned = aligned_position(sources.valid, valid)
        distance = (aligned[..., None] - _steps(sources.valid)).abs()
        return _mix(-distance / self.temperature, sources.words, sources.valid)


class AttentionCopy(nn.Module):
    """The authors' plain copy: positions are only in the keys, and the scores are not divided."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.query = nn.Linear(width, width, bias=False)

    def forward(self, sources: Sources, positions: Tensor, _: Tensor) -> Tensor:
        keys = sources.words + sources.positions
        scores = self.query(positions) @ keys.transpose(1, 2)
        return _mix(scores, sources.words, sources.valid)


class ScaledAttentionCopy(AttentionCopy):
    """Scaled dot-product attention, whose values are its keys."""

    def forward(self, sources: Sources, positions: Tensor, _: Tensor) -> Tensor:
        keys = sources.words + sources.positions
        queries = self.query(positions) / self.query.in_features**0.5  # first, or fp16 may overflow
        return _mix(queries @ keys.transpose(1, 2), keys, sources.valid)


def copy_function(network: NatNetwork, form: Form) -> nn.Module:
    if network.copy_function == "uniform":
        return UniformCopy()
    if network.copy_function == "soft":
        return SoftCopy(network.copy_temperature)
    if form.has_plain_copy:
        return AttentionCopy(network.width)
    return ScaledAttentionCopy(network.width)
