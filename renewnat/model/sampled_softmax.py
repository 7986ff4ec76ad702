"""A sampled softmax (Jean et al., 2015): each batch is trained within a small vocabulary.

That has the batch's own tokens, and a random sample of the others. The batch is renumbered to it,
so no loss needs to know.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from renewnat.text.vocabulary import FIRST_WORD

COLUMNS = 64  # a sample's size is a multiple of this, as kernels are compiled for each shape


class Sample(NamedTuple):
    ids: Tensor  # in rising order, so the special symbols keep theirs
    bias: Tensor  # of each one's logit: a drawn token also stands for those that were left out

    @classmethod
    def draw(cls, batch: Iterable[Tensor], size: int, count: int) -> "Sample":
        """The batch's tokens, and at least `count` others of a vocabulary of this size."""
        tokens = torch.cat([each.flatten() for each in batch])
        is_certain = torch.arange(size, device=tokens.device) < FIRST_WORD
        is_certain[tokens] = True
        certain = int(is_certain.sum())
        total = min(size, math.ceil((certain + count) / COLUMNS) * COLUMNS)
        lots = torch.rand(size, device=tokens.device).masked_fill(is_certain, 2)
        ids = lots.topk(total).indices.sort().values
        stands_for = max(1, size - certain) / max(1, total - certain)
        return cls(ids, ~is_certain[ids] * math.log(stands_for))

    def renumbered(self, tokens: Tensor) -> Tensor:
        return torch.searchsorted(self.ids, tokens.contiguous())


class SampledEmbedding(nn.Module):
    """The sample's rows of a table that also serves as the output projection."""

    def __init__(self, whole: nn.Embedding, sample: Sample) -> None:
        super().__init__()
        self.weight, self.padding = whole.weight.index_select(0, sample.ids), whole.padding_idx
        self.bias = sample.bias.to(self.weight.dtype)

    def forward(self, tokens: Tensor) -> Tensor:
        return functional.embedding(tokens, self.weight, self.padding)

    def logits(self, states: Tensor) -> Tensor:
        return functional.linear(states, self.weight, self.bias)
