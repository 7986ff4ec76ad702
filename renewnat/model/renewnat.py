"""One encoder, and one decoder whose first N-K layers draft and whose last K renew."""

from pkgutil import resolve_name
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from renewnat.config.models import Architecture
from renewnat.model.copy import Sources, copy_function
from renewnat.model.forms import form_of
from renewnat.model.layers import DecoderLayer, Dropout, EncoderLayer, last_norm, seeded, sinusoids
from renewnat.model.sampled_softmax import SampledEmbedding
from renewnat.text.vocabulary import PAD


class Encoded(NamedTuple):
    source: Tensor  # X: ids (batch, S), padded on the right
    memory: Tensor  # E_X: (batch, S, width)
    length_logits: Tensor | None = None  # (batch, classes), for one length after the other
    first_length: Tensor | int | None = None  # (batch,): the length that the first class stands for
    dropout_seed: int | None = None  # if set, every pass of the decoder starts from it
    is_padded: bool = True  # false promises that neither the sources nor the targets are


def _valid(tokens: Tensor, is_padded: bool) -> Tensor | None:
    return tokens != PAD if is_padded else None


def _scaled(embeddings: Tensor, scale: float) -> Tensor:
    return embeddings if scale == 1 else embeddings * scale


def _largest(values: Tensor, count: int) -> tuple[Tensor, Tensor]:
    return values.topk(count) if count > 1 else values.max(-1, keepdim=True)


class RenewNAT(nn.Module):
    """With K = 0 this is the base model itself.

    A target batch may have m rows for each source, one after the other: NPD's candidates.
    Sources and targets come with the symbols that the form puts around their words.
    """

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        network, form = architecture.network, form_of(architecture)
        width, n, k = network.width, network.decoder_layers, architecture.renew_layers
        self.architecture, self.network, self.form = architecture, network, form

        self.embedding = nn.Embedding(architecture.vocabulary_size, width)  # also W and W'
        self.source_positions = nn.Embedding(form.source_positions, width)
        self.target_positions = nn.Embedding(architecture.max_draft_length, width)
        self.dropout = Dropout(network.dropout)

        self.encoder = nn.ModuleList(EncoderLayer(network) for _ in range(network.encoder_layers))
        self.encoder_norm = last_norm(network)
        self.length: nn.Module = nn.Linear(width, form.length_classes, bias=form.has_biases)

        self.copy = copy_function(network, form) if n > k else nn.Identity()
        self.draft_layers = nn.ModuleList(DecoderLayer(network) for _ in range(n - k))
        self.renew_layers = nn.ModuleList(DecoderLayer(network) for _ in range(k))
        self.decoder_norm = last_norm(network)
        self.apply(self.initialize)
        self.embedding.weight.data[PAD] = 0
        if network.starting_positions == "sinusoidal":
            for table in (self.source_positions, self.target_positions):
                table.weight.data = sinusoids(table.num_embeddings, width) / form.position_scale

    def embed_source(self, tokens: Tensor) -> Tensor:
        return _scaled(self.embedding(tokens), self.form.source_scale)

    def embed(self, tokens: Tensor) -> Tensor:
        """Of target words: glanced ones, a draft's, or Y'."""
        return _scaled(self.embedding(tokens), self.form.target_scale)

    def positions(self, table: nn.Embedding, length: int) -> Tensor:
        return _scaled(table.weight[:length], self.form.position_scale)

    def encode(self, source: Tensor, is_padded: bool = True) -> Encoded:
        memory, summary = self.form.encode(self, source, is_padded)
        lengths = (source != PAD).sum(1) if is_padded else source.size(1)
        first_length = self.form.length_of_first_class(lengths)
        return Encoded(source, memory, self.length(summary), first_length)

    def encoder_states(self, tokens: Tensor, is_padded: bool) -> Tensor:
        """E_X (Eq. 3)."""
        positions = self.positions(self.source_positions, tokens.size(1))
        states = self.dropout(self.embed_source(tokens) + positions)
        valid = _valid(tokens, is_padded)
        for layer in self.encoder:
            states = layer(states, valid)
        return self.encoder_norm(states)

    def draft_lengths(self, encoded: Encoded) -> Tensor:
        assert encoded.length_logits is not None and encoded.first_length is not None
        return encoded.first_length + encoded.length_logits.argmax(-1)

    def draft_input(self, source: Tensor, valid: Tensor) -> Tensor:
        """H = f(emb(X)) (Eq. 4), for targets of the lengths that `valid` marks."""
        source = source[:, None].expand(-1, valid.size(0) // source.size(0), -1).flatten(0, 1)
        source_positions = self.form.key_positions(self, source.size(1))
        positions = self.positions(self.target_positions, valid.size(1))
        sources = Sources(self.embed_source(source), source_positions, source != PAD)
        return self.form.draft_input(self, self.copy(sources, positions, valid), valid)

    def draft(self, encoded: Encoded, inputs: Tensor, valid: Tensor) -> list[Tensor]:
        """The states of each layer that predicts. The last is E_Ypot (Eq. 5)."""
        positions = self.positions(self.target_positions, valid.size(1))
        target_valid = valid if encoded.is_padded else None
        source_valid, predicting = _valid(encoded.source, encoded.is_padded), []
        with seeded(encoded.dropout_seed, inputs.device):
            states = self.dropout(inputs + positions)
            for depth, layer in enumerate(self.draft_layers):
                if depth:
                    states, more = self.form.next_input(self, depth - 1, states)
                    predicting += more
                states = layer(states, target_valid, encoded.memory, source_valid)
        return [*predicting, self.decoder_norm(states)]

    def with_positions_again(self, states: Tensor) -> Tensor:
        if not self.network.positions_every_layer:
            return states
        return states + self.positions(self.target_positions, states.size(1))

    def between_layers(self, depth: int, states: Tensor) -> tuple[Tensor, list[Tensor]]:
        """For base models to override: the next layer's input, and any states that predict."""
        return states, []

    def draft_outputs(self, states: Tensor, valid: Tensor) -> tuple[Tensor, ...]:
        """For base models to override: what their search reads, each as (batch, T, ...)."""
        return ()

    def renew(self, encoded: Encoded, tokens: Tensor) -> Tensor:
        """E_Y (Eq. 8) from Y', a target with [MASK]s. No state of the draft reaches it."""
        positions = self.positions(self.target_positions, tokens.size(1))
        valid = _valid(tokens, encoded.is_padded)
        source_valid = _valid(encoded.source, encoded.is_padded)
        with seeded(encoded.dropout_seed, tokens.device):
            states = self.dropout(self.embed(tokens) + positions)
            for layer in self.renew_layers:
                states = layer(states, valid, encoded.memory, source_valid)
        return self.decoder_norm(states)

    def logits(self, states: Tensor) -> Tensor:
        """W E (Eq. 6 and 9). Column i is the id form.first_predicted + i."""
        weight, first = self.embedding.weight, self.form.first_predicted
        if isinstance(self.embedding, SampledEmbedding):
            return self.embedding.logits(states)[..., first:]
        if weight.dtype == torch.float32 and not weight.is_cuda:
            return functional.linear(states, weight[first:])
        # A GPU's fast kernels take columns by eights. Special symbols fill up, without a copy.
        filling = (first - len(weight)) % 8
        if filling <= first:
            rows = weight[first - filling :]
        elif self.training:
            rows = functional.pad(weight, (0, 0, filling - first, 0))
        else:  # for a sentence, that copy would move more bytes than the product does
            return functional.linear(states, weight[first:])
        return functional.linear(states, rows)[..., filling:]

    @torch.no_grad()
    def likeliest(self, states: Tensor) -> Tensor:
        columns = self.logits(states).max(-1).indices  # argmax is slower on the CPU
        return self._ids(columns)

    @torch.no_grad()
    def predict(
        self, states: Tensor, words: Tensor | None = None, count: int = 1
    ) -> tuple[Tensor, Tensor]:
        """The likeliest id at each position, of all or of these words, and its probability.

        With a count over 1, a row of so many.
        """
        logits = self.logits(states) if words is None else states @ self.embedding(words).T
        if logits.is_cuda:
            confidence, columns = _largest(logits.softmax(-1, dtype=torch.float32), count)
        else:  # in place, as a second tensor of this size is slow
            best, columns = _largest(logits, count)
            logits.sub_(best[..., :1]).exp_()
            confidence = logits.gather(-1, columns) / logits.sum(-1, True, dtype=torch.float32)
        tokens = self._ids(columns) if words is None else words[columns]
        return tokens.squeeze(-1), confidence.squeeze(-1)

    def _ids(self, columns: Tensor) -> Tensor:
        first = self.form.first_predicted
        return columns + first if first else columns

    def initialize(self, module: nn.Module) -> None:
        """BERT's at the paper's width. Narrower models need larger weights for the same signal."""
        if isinstance(module, nn.Linear | nn.Embedding):
            nn.init.normal_(module.weight, std=0.02 * (512 / self.network.width) ** 0.5)
        if isinstance(module, nn.Linear) and module.bias is not None:
            nn.init.zeros_(module.bias)


def build(architecture: Architecture) -> RenewNAT:
    return resolve_name(architecture.method.model)(architecture)
