"""What an update does to all gradients, each in a few calls.

fairseq makes a call for each weight, and a fast GPU would wait for Python to make them.
"""

from collections.abc import Iterable
from typing import Any

import torch
from fairseq.optim.fp16_optimizer import FP16Optimizer
from torch import Tensor, distributed
from torch._utils import _flatten_dense_tensors, _unflatten_dense_tensors


def existing(weights: Iterable[Tensor]) -> list[Tensor]:
    return [weight.grad for weight in weights if weight.grad is not None]


def of_every(weights: Iterable[Tensor]) -> list[Tensor]:
    """A weight that the batch has not used gets zeros."""
    gradients = []
    for weight in weights:
        if weight.grad is None:
            weight.grad = torch.zeros_like(weight)
        gradients.append(weight.grad)
    return gradients


def average_over_processes(gradients: list[Tensor]) -> None:
    joined = _flatten_dense_tensors(gradients).div_(distributed.get_world_size())
    distributed.all_reduce(joined)
    torch._foreach_copy_(gradients, _unflatten_dense_tensors(joined, gradients))


def clip(gradients: list[Tensor], max_norm: float) -> Tensor:
    """Returns their norm before that. A max_norm of 0 clips nothing."""
    norm = torch.stack(torch._foreach_norm(gradients)).norm()
    if max_norm:
        torch._foreach_mul_(gradients, (max_norm / (norm + 1e-6)).clamp(max=1))
    return norm


def _in_fp32(optimizer: Any, part: str) -> list[Tensor]:
    """The `data` or the `grad` of each weight's copy. The copies may be joined in one tensor."""
    if not optimizer.has_flat_params:
        return [getattr(weight, part) for weight in optimizer.fp32_params]
    (joined,) = optimizer.fp32_params.values()
    return list(_unflatten_dense_tensors(getattr(joined, part), optimizer.fp16_params))


@torch.no_grad()
def _copy_gradients_to_fp32(optimizer: Any) -> None:
    if optimizer._needs_sync:
        torch._foreach_copy_(_in_fp32(optimizer, "grad"), of_every(optimizer.fp16_params))
        optimizer._needs_sync = False


@torch.no_grad()
def _copy_weights_to_fp16(optimizer: Any) -> None:
    torch._foreach_copy_(optimizer.fp16_params, _in_fp32(optimizer, "data"))


FP16Optimizer._sync_fp16_grads_to_fp32 = _copy_gradients_to_fp32
FP16Optimizer._sync_fp32_params_to_fp16 = _copy_weights_to_fp16
