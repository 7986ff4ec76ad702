"""One encoder, and one decoder whose first N-K layers draft and whose last K renew."""

from typing import NamedTuple, cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from renewnat.config.models import Architecture
from renewnat.model.copy import copy_function
from renewnat.model.layers import DecoderLayer, EncoderLayer, last_norm
from renewnat.text.vocabulary import FIRST_WORD, LENGTH, PAD


class Encoded(NamedTuple):
    source: Tensor  # X: ids (batch, S), padded on the right
    memory: Tensor  # E_X: (batch, S, width)


class RenewNAT(nn.Module):
    """With K = 0 this is the base model itself."""

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        network, max_length = architecture.network, architecture.max_length
        width, n, k = network.width, network.decoder_layers, network.renew_layers
        self.network, self.max_length = network, max_length

        self.embedding = nn.Embedding(architecture.vocabulary_size, width)  # also W and W'
        self.source_positions = nn.Embedding(max_length + 1, width)
        self.target_positions = nn.Embedding(max_length, width)
        self.dropout = nn.Dropout(network.dropout)

        self.encoder = nn.ModuleList(EncoderLayer(network) for _ in range(network.encoder_layers))
        self.encoder_norm = last_norm(network)
        self.length = nn.Linear(width, 2 * network.max_length_offset + 1)

        self.copy = copy_function(network)
        self.draft_layers = nn.ModuleList(DecoderLayer(network) for _ in range(n - k))
        self.renew_layers = nn.ModuleList(DecoderLayer(network) for _ in range(k))
        self.decoder_norm = last_norm(network)
        # DSLP feeds each draft layer's prediction to the next one.
        joins = n - k - 1 if architecture.base_model == "glat_dslp" else 0
        self.joins = nn.ModuleList(nn.Linear(2 * width, width) for _ in range(joins))

        self.apply(self._initialize)
        for join in self.joins:  # starts by passing the state on: a random map would scramble it
            nn.init.eye_(cast(Tensor, join.weight))

    def embed(self, tokens: Tensor) -> Tensor:
        return self.embedding(tokens) * self.network.width**0.5

    def positions(self, table: nn.Embedding, length: int) -> Tensor:
        return table.weight[:length] * self.network.width**0.5

    def encode(self, source: Tensor) -> tuple[Encoded, Tensor]:
        """E_X (Eq. 3), and the logits of the length offset T - S from the [LENGTH] token."""
        tokens = torch.cat([torch.full_like(source[:, :1], LENGTH), source], dim=1)
        positions = self.positions(self.source_positions, tokens.size(1))
        states = self.dropout(self.embed(tokens) + positions)
        for layer in self.encoder:
            states = layer(states, tokens != PAD)
        states = self.encoder_norm(states)
        return Encoded(source, states[:, 1:]), self.length(states[:, 0])

    def draft_input(self, source: Tensor, valid: Tensor) -> Tensor:
        """H = f(emb(X)) (Eq. 4), for targets of the lengths that `valid` marks."""
        positions = self.positions(self.target_positions, self.max_length)
        return self.copy(self.embed(source), positions, source != PAD, valid)

    def draft(self, encoded: Encoded, inputs: Tensor, valid: Tensor) -> list[Tensor]:
        """The states of each layer that predicts. The last is E_Ypot (Eq. 5)."""
        positions = self.positions(self.target_positions, valid.size(1))
        states = self.dropout(inputs + positions)
        predicting = []
        for depth, layer in enumerate(self.draft_layers):
            if depth and self.joins:
                predicting.append(self.decoder_norm(states))
                with torch.no_grad():
                    prediction = self.logits(predicting[-1]).argmax(-1) + FIRST_WORD
                states = self.joins[depth - 1](torch.cat([states, self.embed(prediction)], dim=-1))
            if depth and self.network.positions_every_layer:
                states = states + positions
            states = layer(states, valid, encoded.memory, encoded.source != PAD)
        return [*predicting, self.decoder_norm(states)]

    def renew(self, encoded: Encoded, tokens: Tensor) -> Tensor:
        """E_Y (Eq. 8) from Y', a target with [MASK]s. No state of the draft reaches it."""
        positions = self.positions(self.target_positions, tokens.size(1))
        states = self.dropout(self.embed(tokens) + positions)
        for layer in self.renew_layers:
            states = layer(states, tokens != PAD, encoded.memory, encoded.source != PAD)
        return self.decoder_norm(states)

    def logits(self, states: Tensor) -> Tensor:
        """W E (Eq. 6 and 9). Column i is the id FIRST_WORD + i: special symbols have none."""
        return functional.linear(states, self.embedding.weight[FIRST_WORD:])

    def predict(self, states: Tensor) -> tuple[Tensor, Tensor]:
        """The likeliest id at each position, and its probability."""
        confidence, column = self.logits(states).float().softmax(-1).max(-1)
        return column + FIRST_WORD, confidence

    def _initialize(self, module: nn.Module) -> None:
        """BERT's at the paper's width. Narrower models need larger weights for the same signal."""
        if isinstance(module, nn.Linear | nn.Embedding):
            nn.init.normal_(module.weight, std=0.02 * (512 / self.network.width) ** 0.5)
        if isinstance(module, nn.Linear) and module.bias is not None:
            nn.init.zeros_(module.bias)
