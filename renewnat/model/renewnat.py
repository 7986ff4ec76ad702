"""One encoder, and one decoder whose first N-K layers draft and whose last K renew."""

from pkgutil import resolve_name
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from renewnat.config.models import Architecture
from renewnat.model.copy import Sources, copy_function
from renewnat.model.layers import DecoderLayer, Dropout, EncoderLayer, last_norm, sinusoids
from renewnat.text.vocabulary import FIRST_WORD, LENGTH, PAD


class Encoded(NamedTuple):
    source: Tensor  # X: ids (batch, S), padded on the right
    memory: Tensor  # E_X: (batch, S, width)
    length_logits: Tensor | None = None  # of the offset T - S, from the [LENGTH] token


class RenewNAT(nn.Module):
    """With K = 0 this is the base model itself.

    A target batch may have m rows for each source, one after the other: NPD's candidates.
    """

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        network, max_length = architecture.network, architecture.max_length
        width, n, k = network.width, network.decoder_layers, architecture.renew_layers
        self.architecture, self.network = architecture, network
        # Of positions and target words. The authors scale only the source's words.
        self.scale = 1.0 if network.form == "authors" else width**0.5

        self.embedding = nn.Embedding(architecture.vocabulary_size, width)  # also W and W'
        self.source_positions = nn.Embedding(max_length + 1, width)
        self.target_positions = nn.Embedding(architecture.max_draft_length, width)
        self.dropout = Dropout(network.dropout)

        self.encoder = nn.ModuleList(EncoderLayer(network) for _ in range(network.encoder_layers))
        self.encoder_norm = last_norm(network)
        self.length: nn.Module = nn.Linear(width, 2 * network.max_length_offset + 1)

        self.copy = copy_function(network) if n > k else nn.Identity()
        self.draft_layers = nn.ModuleList(DecoderLayer(network) for _ in range(n - k))
        self.renew_layers = nn.ModuleList(DecoderLayer(network) for _ in range(k))
        self.decoder_norm = last_norm(network)
        self.apply(self._initialize)
        if network.starting_positions == "sinusoidal":
            for table in (self.source_positions, self.target_positions):
                table.weight.data = sinusoids(table.num_embeddings, width) / self.scale

    def embed_source(self, tokens: Tensor) -> Tensor:
        return self.embedding(tokens) * self.network.width**0.5

    def embed(self, tokens: Tensor) -> Tensor:
        """Of target words: glanced ones, a draft's, or Y'."""
        return self.embedding(tokens) * self.scale

    def positions(self, table: nn.Embedding, length: int) -> Tensor:
        return table.weight[:length] * self.scale

    def encode(self, source: Tensor) -> Encoded:
        """E_X (Eq. 3)."""
        tokens = torch.cat([torch.full_like(source[:, :1], LENGTH), source], dim=1)
        positions = self.positions(self.source_positions, tokens.size(1))
        states = self.dropout(self.embed_source(tokens) + positions)
        for layer in self.encoder:
            states = layer(states, tokens != PAD)
        states = self.encoder_norm(states)
        return Encoded(source, states[:, 1:], self.length(states[:, 0]))

    def draft_lengths(self, encoded: Encoded) -> Tensor:
        assert encoded.length_logits is not None
        offsets = encoded.length_logits.argmax(-1) - self.network.max_length_offset
        return (encoded.source != PAD).sum(1) + offsets

    def draft_input(self, source: Tensor, valid: Tensor) -> Tensor:
        """H = f(emb(X)) (Eq. 4), for targets of the lengths that `valid` marks."""
        source = source[:, None].expand(-1, valid.size(0) // source.size(0), -1).flatten(0, 1)
        if self.network.form == "authors":  # the encoder's, of which [LENGTH] has the first
            source_positions = self.positions(self.source_positions, source.size(1) + 1)[1:]
        else:
            source_positions = self.positions(self.target_positions, source.size(1))
        positions = self.positions(self.target_positions, valid.size(1))
        sources = Sources(self.embed_source(source), source_positions, source != PAD)
        return self.copy(sources, positions, valid)

    def draft(self, encoded: Encoded, inputs: Tensor, valid: Tensor) -> list[Tensor]:
        """The states of each layer that predicts. The last is E_Ypot (Eq. 5)."""
        positions = self.positions(self.target_positions, valid.size(1))
        states = self.dropout(inputs + positions)
        predicting = []
        for depth, layer in enumerate(self.draft_layers):
            if depth:
                states, more = self.between_layers(depth - 1, states)
                predicting += more
            if depth and self.network.positions_every_layer:
                states = states + positions
            if depth and self.network.form == "authors":
                states = self.dropout(states)
            states = layer(states, valid, encoded.memory, encoded.source != PAD)
        return [*predicting, self.decoder_norm(states)]

    def between_layers(self, depth: int, states: Tensor) -> tuple[Tensor, list[Tensor]]:
        """For base models to override: the next layer's input, and any states that predict."""
        return states, []

    def draft_outputs(self, states: Tensor, valid: Tensor) -> tuple[Tensor, ...]:
        """For base models to override: what their search reads, each as (batch, T, ...)."""
        return ()

    def renew(self, encoded: Encoded, tokens: Tensor) -> Tensor:
        """E_Y (Eq. 8) from Y', a target with [MASK]s. No state of the draft reaches it."""
        positions = self.positions(self.target_positions, tokens.size(1))
        states = self.dropout(self.embed(tokens) + positions)
        for layer in self.renew_layers:
            states = layer(states, tokens != PAD, encoded.memory, encoded.source != PAD)
        return self.decoder_norm(states)

    def logits(self, states: Tensor) -> Tensor:
        """W E (Eq. 6 and 9). Column i is the id FIRST_WORD + i: special symbols have none."""
        weight = self.embedding.weight
        if weight.dtype == torch.float32 and not weight.is_cuda:
            return functional.linear(states, weight[FIRST_WORD:])
        # A GPU's fast kernels take columns by eights. Special symbols fill up, without a copy.
        filling = (FIRST_WORD - len(weight)) % 8
        if filling > FIRST_WORD:
            rows = functional.pad(weight, (0, 0, filling - FIRST_WORD, 0))
        else:
            rows = weight[FIRST_WORD - filling :]
        return functional.linear(states, rows)[..., filling:]

    @torch.no_grad()
    def likeliest(self, states: Tensor) -> Tensor:
        return self.logits(states).max(-1).indices + FIRST_WORD  # argmax is slower on the CPU

    @torch.no_grad()
    def predict(
        self, states: Tensor, words: Tensor | None = None, count: int = 1
    ) -> tuple[Tensor, Tensor]:
        """The likeliest id at each position, of all or of these words, and its probability.

        With a count over 1, a row of so many.
        """
        logits = self.logits(states) if words is None else states @ self.embedding(words).T
        best, columns = logits.topk(count) if count > 1 else logits.max(-1, keepdim=True)
        logits.sub_(best[..., :1]).exp_()  # no second tensor
        confidence = logits.gather(-1, columns) / logits.sum(-1, True, dtype=torch.float32)
        tokens = columns + FIRST_WORD if words is None else words[columns]
        return tokens.squeeze(-1), confidence.squeeze(-1)

    def _initialize(self, module: nn.Module) -> None:
        """BERT's at the paper's width. Narrower models need larger weights for the same signal."""
        if isinstance(module, nn.Linear | nn.Embedding):
            nn.init.normal_(module.weight, std=0.02 * (512 / self.network.width) ** 0.5)
        if isinstance(module, nn.Linear) and module.bias is not None:
            nn.init.zeros_(module.bias)


def build(architecture: Architecture) -> RenewNAT:
    return resolve_name(architecture.method.model)(architecture)
