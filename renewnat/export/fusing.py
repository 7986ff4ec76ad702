"""A copy of a model that traces to fewer and larger operators of ONNX Runtime."""

from copy import deepcopy
from typing import Any

import onnx
import torch
from torch import Tensor, nn

from renewnat.model.layers import Attention
from renewnat.model.renewnat import RenewNAT

DOMAIN, OPSET, IR_VERSION = "renewnat", 23, 11


class AttentionOperator(torch.autograd.Function):
    """ONNX's own, which is newer than the tracer. `standardize` gives it its true domain."""

    @staticmethod
    def forward(_: Any, queries: Tensor, *rest: Any) -> Tensor:
        return queries.clone()  # the tracer needs only the shape

    @staticmethod
    def symbolic(graph: Any, queries: Any, keys: Any, values: Any, mask: Any, heads: int) -> Any:
        sizes = {"q_num_heads_i": heads, "kv_num_heads_i": heads}
        attended = graph.op(f"{DOMAIN}::Attention", queries, keys, values, mask, **sizes)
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
        mask = valid[:, None, None, :].expand(-1, 1, states.size(1), -1)
        return self.plain.output(AttentionOperator.apply(*inputs, mask, self.plain.heads))


def fuse(model: RenewNAT) -> RenewNAT:
    fused = deepcopy(model)
    for parent in list(fused.modules()):
        for name, child in parent.named_children():
            if type(child) is Attention:
                setattr(parent, name, FusedAttention(child))
    return fused


def standardize(graph: onnx.ModelProto) -> onnx.ModelProto:
    for node in graph.graph.node:
        node.domain = node.domain.removeprefix(DOMAIN)
    del graph.opset_import[:]
    graph.opset_import.add(domain="", version=OPSET)
    graph.ir_version = IR_VERSION
    return graph
