"""Muon (Jordan et al., 2024) for the matrices, and AdamW for all else.

torch.optim.Muon iterates in bfloat16, which most CPUs emulate, and on one matrix at a time.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

MOMENTUM = 0.9
ADAM_SHARE = 0.4  # of the learning rate
NEWTON_SCHULZ = 3.4445, -4.7750, 2.0315
STEPS = 5


def orthogonalized(matrices: Tensor) -> Tensor:
    """Each of (count, rows, columns), with its singular values moved close to 1."""
    if matrices.size(1) > matrices.size(2):
        return orthogonalized(matrices.mT).mT
    a, b, c = NEWTON_SCHULZ
    x = matrices / matrices.norm(dim=(1, 2), keepdim=True).clamp(min=1e-7)
    for _ in range(STEPS):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x


class Muon(torch.optim.AdamW):
    def __init__(self, matrices: Iterable[Tensor], others: Iterable[Tensor], **adam: Any) -> None:
        super().__init__([{"params": [*others]}, {"params": [*matrices]}], fused=True, **adam)

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        others, matrices = groups = self.param_groups
        self.param_groups = [others | {"lr": ADAM_SHARE * others["lr"]}]
        super().step()
        self.param_groups = groups

        by_shape = defaultdict(list)
        for matrix in matrices["params"]:
            if matrix.grad is not None:
                by_shape[matrix.shape].append(matrix)
        rate = matrices["lr"]
        for shape, alike in by_shape.items():
            steps = orthogonalized(torch.stack([*map(self._nesterov, alike)]))
            size = 0.2 * max(shape) ** 0.5  # that of an AdamW step
            for matrix, step in zip(alike, steps, strict=True):
                matrix.mul_(1 - rate * matrices["weight_decay"]).sub_(step, alpha=rate * size)

    def _nesterov(self, matrix: Any) -> Tensor:
        state = self.state[matrix]
        if not state:
            state["momentum"] = torch.zeros_like(matrix)
            state["step"] = matrix.new_zeros(())  # AdamW expects one in every state that it loads
        state["momentum"].lerp_(matrix.grad, 1 - MOMENTUM)
        return matrix.grad.lerp(state["momentum"], MOMENTUM)
