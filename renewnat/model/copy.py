"""The copy functions f of Eq. 4.

Each maps source embeddings (batch, S, width) to the draft's input (batch, T, width). It gets the
position embeddings (max_length, width) and both `valid` masks too.
"""

import torch
from torch import Tensor, nn

from renewnat.config.models import NatNetwork


def _steps(valid: Tensor) -> Tensor:
    return torch.arange(valid.size(1), device=valid.device)


def aligned_position(source_valid: Tensor, valid: Tensor) -> Tensor:
    """t (S-1)/(T-1) for each target position t: (batch, T)."""
    last_source = source_valid.sum(1, keepdim=True) - 1
    last_target = (valid.sum(1, keepdim=True) - 1).clamp(min=1)  # T = 1 takes position 0
    return (_steps(valid) * valid * last_source).float() / last_target.float()


def _mix(scores: Tensor, source: Tensor, source_valid: Tensor) -> Tensor:
    weights = scores.masked_fill(~source_valid[:, None, :], -torch.inf).softmax(-1)
    return weights.to(source.dtype) @ source


class UniformCopy(nn.Module):
    def forward(self, source: Tensor, _: Tensor, source_valid: Tensor, valid: Tensor) -> Tensor:
        nearest = aligned_position(source_valid, valid).round().long()
        return source.gather(1, nearest[..., None].expand(-1, -1, source.size(2)))


class SoftCopy(nn.Module):
    def __init__(self, temperature: float) -> None:
        super().__init__()
        self.temperature = temperature

    def forward(self, source: Tensor, _: Tensor, source_valid: Tensor, valid: Tensor) -> Tensor:
        distance = (aligned_position(source_valid, valid)[..., None] - _steps(source_valid)).abs()
        return _mix(-distance / self.temperature, source, source_valid)


class AttentionCopy(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.query = nn.Linear(width, width, bias=False)

    def forward(
        self, source: Tensor, positions: Tensor, source_valid: Tensor, valid: Tensor
    ) -> Tensor:
        source = source + positions[: source.size(1)]
        scores = self.query(positions[: valid.size(1)]) @ source.transpose(1, 2)
        return _mix(scores / self.query.in_features**0.5, source, source_valid)


def copy_function(network: NatNetwork) -> nn.Module:
    match network.copy_function:
        case "uniform":
            return UniformCopy()
        case "soft":
            return SoftCopy(network.copy_temperature)
        case "attention":
            return AttentionCopy(network.width)
