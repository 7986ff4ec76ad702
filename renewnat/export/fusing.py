"""A copy of a model that traces to fewer and larger operators of ONNX Runtime."""

from copy import deepcopy
from typing import Any

import torch
from torch import Tensor, nn

from renewnat.model.layers import Attention
from renewnat.model.renewnat import RenewNAT


class MultiHeadAttention(torch.autograd.Function):
    @staticmethod
    def forward(_: Any, queries: Tensor, *rest: Any) -> Tensor:
        return queries.clone()  # the tracer needs only the shape

    @staticmethod
    def symbolic(graph: Any, queries: Any, keys: Any, values: Any, valid: Any, heads: int) -> Any:
        no_bias = graph.op("prim::Constant").setType(torch._C.OptionalType.ofTensor())
        inputs = queries, keys, values, no_bias, valid
        attended = graph.op("com.microsoft::MultiHeadAttention", *inputs, num_heads_i=heads)
        return attended.setType(queries.type())


class FusedAttention(nn.Module):
    def __init__(self, attention: Attention) -> None:
        super().__init__()
        self.plain, self.width = attention, attention.query.in_features
        self.all_three = nn.Linear(self.width, 3 * self.width)
        parts = attention.query, attention.key_value
        self.all_three.weight.data = torch.cat([part.weight for part in parts])
        self.all_three.bias.data = torch.cat([part.bias for part in parts])

    def forward(self, states: Tensor, context: Tensor, valid: Tensor) -> Tensor:
        if states is context:
            inputs = self.all_three(states).split([self.width] * 3, dim=-1)
        else:
            keys_values = self.plain.key_value(context).split([self.width] * 2, dim=-1)
            inputs = (self.plain.query(states), *keys_values)
        return self.plain.output(MultiHeadAttention.apply(*inputs, valid.int(), self.plain.heads))


def fuse(model: RenewNAT) -> RenewNAT:
    fused = deepcopy(model)
    for parent in list(fused.modules()):
        for name, child in parent.named_children():
            if type(child) is Attention:
                setattr(parent, name, FusedAttention(child))
    return fused
