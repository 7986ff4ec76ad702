"""Transformer layers without a causal mask.

States are (batch, length, width). A `valid` tensor is (batch, length), and false at padding.
Where nothing is padded it may be None, which lets a GPU use flash attention.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn
from torch.nn import functional

from renewnat.config.models import Network


def dropout(states: Tensor, rate: float) -> Tensor:
    """On the CPU torch draws a random number for each element. Here four share one."""
    if states.is_cuda or not rate:
        return functional.dropout(states, rate)
    count = states.numel()
    bits = torch.empty(-(-count // 4), dtype=torch.int64, device="cpu").random_(-(2**63), None)
    draws = bits.view(torch.int16)[:count].view(states.shape)
    kept = draws.to(states.dtype).ge_(int(rate * 2**16) - 2**15)  # booleans are slower
    return states * kept.div_(1 - rate)


class Dropout(nn.Dropout):
    def forward(self, states: Tensor) -> Tensor:
        return dropout(states, self.p) if self.training else states


@contextmanager
def seeded(seed: int | None, device: torch.device) -> Iterator[None]:
    """Passes with the same seed draw the same dropout. Afterwards the generator is as before."""
    if seed is None:
        yield
        return
    with torch.random.fork_rng([device] if device.type == "cuda" else []):
        torch.manual_seed(seed)
        yield


def attend(queries: Tensor, keys: Tensor, values: Tensor, valid: Tensor | None) -> Tensor:
    """Scaled dot-product attention. On a CPU in bfloat16, torch's is several times as slow."""
    allowed = None if valid is None else valid[:, None, None, :]
    if queries.is_cuda or queries.dtype != torch.bfloat16:
        return functional.scaled_dot_product_attention(queries, keys, values, attn_mask=allowed)
    scores = (queries @ keys.mT).float() / queries.size(-1) ** 0.5
    if allowed is not None:
        scores = scores + torch.where(allowed, 0, -1e9)
    # A softmax over a short last axis cannot use vector instructions, so the keys' axis goes first.
    weights = scores.movedim(-1, 0).softmax(0).movedim(0, -1)
    return weights.to(values.dtype, memory_format=torch.contiguous_format) @ values


class Attention(nn.Module):
    joined_weight: Tensor | None
    joined_bias: Tensor | None

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.heads, self.head_width = network.heads, network.width // network.heads
        self.query = nn.Linear(network.width, network.width)
        self.key_value = nn.Linear(network.width, 2 * network.width)
        self.output = nn.Linear(network.width, network.width)
        self.register_buffer("joined_weight", None, persistent=False)
        self.register_buffer("joined_bias", None, persistent=False)

    def forward(self, states: Tensor, context: Tensor, valid: Tensor | None) -> Tensor:
        queries, keys, values = map(self._split_heads, self._project(states, context))
        attended = attend(queries, keys, values, valid)
        return self.output(attended.transpose(1, 2).flatten(2))

    @torch.no_grad()
    def join_projections(self) -> None:
        """For self-attention that trains no more: one product then gives all three."""
        self.joined_weight = torch.cat([self.query.weight, self.key_value.weight])
        self.joined_bias = torch.cat([self.query.bias, self.key_value.bias])

    def _project(self, states: Tensor, context: Tensor) -> tuple[Tensor, ...]:
        if self.joined_weight is not None:
            return functional.linear(states, self.joined_weight, self.joined_bias).chunk(3, dim=-1)
        keys, values = self.key_value(context).chunk(2, dim=-1)
        return self.query(states), keys, values

    def _split_heads(self, states: Tensor) -> Tensor:
        batch, length, _ = states.shape
        return states.reshape(batch, length, self.heads, self.head_width).transpose(1, 2)


class Residual(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.pre_norm = network.norm == "pre"
        self.norm = nn.LayerNorm(network.width)
        self.dropout = Dropout(network.dropout)

    def forward(self, states: Tensor, sublayer: Callable[[Tensor], Tensor]) -> Tensor:
        if self.pre_norm:
            return states + self.dropout(sublayer(self.norm(states)))
        return self.norm(states + self.dropout(sublayer(states)))


class EncoderLayer(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.self_attention = Attention(network)
        self.feed_forward = feed_forward(network)
        self.around_self_attention = Residual(network)
        self.around_feed_forward = Residual(network)

    def forward(self, states: Tensor, valid: Tensor | None) -> Tensor:
        states = self.around_self_attention(states, lambda x: self.self_attention(x, x, valid))
        return self.around_feed_forward(states, self.feed_forward)


class DecoderLayer(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.self_attention = Attention(network)
        self.source_attention = Attention(network)
        self.feed_forward = feed_forward(network)
        self.around_self_attention = Residual(network)
        self.around_source_attention = Residual(network)
        self.around_feed_forward = Residual(network)

    def forward(
        self, states: Tensor, valid: Tensor | None, memory: Tensor, source_valid: Tensor | None
    ) -> Tensor:
        states = self.around_self_attention(states, lambda x: self.self_attention(x, x, valid))
        # NPD's candidates for one source attend as one long row, and share its keys and values.
        rows = states.reshape(memory.size(0), -1, states.size(2))
        states = self.around_source_attention(
            rows, lambda x: self.source_attention(x, memory, source_valid)
        ).reshape(states.shape)
        return self.around_feed_forward(states, self.feed_forward)


def feed_forward(network: Network) -> nn.Module:
    return nn.Sequential(
        nn.Linear(network.width, network.feed_forward),
        nn.GELU(),
        nn.Linear(network.feed_forward, network.width),
    )


def last_norm(network: Network) -> nn.Module:
    """A post-norm stack already ends in a LayerNorm."""
    return nn.LayerNorm(network.width) if network.norm == "pre" else nn.Identity()


def sinusoids(length: int, width: int) -> Tensor:
    """The position encodings of Vaswani et al. (2017): (length, width)."""
    angles = torch.arange(length)[:, None] * 10_000 ** (-torch.arange(0, width, 2) / width)
    return torch.stack([angles.sin(), angles.cos()], dim=-1).flatten(1)[:, :width].contiguous()
