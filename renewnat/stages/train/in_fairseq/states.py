"""A saved optimizer, rearranged for the one that resumes it.

fp16 keeps Adam's moments for all weights in one tensor, and every other precision has a tensor for
each weight. Up to version 2 of work/, a Transformer also had spare copies among its weights.
"""

from itertools import chain
from typing import Any

import torch
from torch import Tensor

from renewnat.stages.train.in_fairseq.optimizer import is_matrix
from renewnat.stages.train.in_fairseq.transformer import is_spare

Weights = dict[str, Tensor]
Moments = dict[str, dict[str, Tensor]]  # by the weight's name, and then their own

ADAM = "exp_avg", "exp_avg_sq"


def _is_flat(optimizer: dict[str, Any]) -> bool:
    return sum(len(group["params"]) for group in optimizer["param_groups"]) == 1


def _in_order(weights: Weights, optimizer: dict[str, Any]) -> list[str]:
    """As the optimizer numbers them. Muon has a second group, of the matrices."""
    if len(optimizer["param_groups"]) == 1:
        return list(weights)
    others = (name for name, weight in weights.items() if not is_matrix(weight))
    matrices = (name for name, weight in weights.items() if is_matrix(weight))
    return list(chain(others, matrices))


def _by_name(optimizer: dict[str, Any], weights: Weights) -> Moments:
    if not _is_flat(optimizer):
        names = _in_order(weights, optimizer)
        return {names[number]: state for number, state in optimizer["state"].items()}
    flat = optimizer["state"][0]
    moments = {name: {"step": flat["step"].clone()} for name in weights}
    for kind in ADAM:
        parts = flat[kind].split([weight.numel() for weight in weights.values()])
        for (name, weight), part in zip(weights.items(), parts, strict=True):
            moments[name][kind] = part.reshape(weight.shape).clone()
    return moments


def _flattened(moments: Moments, weights: Weights) -> dict[str, Tensor]:
    """A weight that has never had a gradient has no moments."""
    flat = {"step": max((state["step"] for state in moments.values()), key=float)}
    for kind in ADAM:
        parts = []
        for name, weight in weights.items():
            parts.append(moments[name][kind] if name in moments else torch.zeros(weight.shape))
        flat[kind] = torch.cat([part.flatten() for part in parts])
    return flat


def rearranged(saved: dict[str, Any], weights: Weights, like: dict[str, Any]) -> dict[str, Any]:
    """`saved` is a whole checkpoint, and `like` the state of a new optimizer of these weights."""
    optimizer, saved_weights = saved["last_optimizer_state"], {}
    for name, weight in saved["model"].items():
        if name in weights or is_spare(name):  # a shared embedding has several names
            saved_weights[name] = weights.get(name, weight)
    moments = _by_name(optimizer, saved_weights)

    if _is_flat(like):
        state = {0: _flattened(moments, weights)}
    else:
        numbered = enumerate(_in_order(weights, like))
        state = {number: moments[name] for number, name in numbered if name in moments}
    groups = []
    for old, new in zip(optimizer["param_groups"], like["param_groups"], strict=True):
        groups.append(old | {"params": new["params"]})
    return optimizer | {"state": state, "param_groups": groups}
