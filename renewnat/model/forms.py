"""The forms of the network: all that `network.form` changes.

Every engine reads its form here, so this file imports no torch. native/form.h follows it.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from renewnat.config.models import Architecture
from renewnat.text.vocabulary import BOS, EOS, FIRST_WORD, LENGTH, PAD

if TYPE_CHECKING:
    from torch import Tensor, nn

    from renewnat.model.renewnat import RenewNAT
    from renewnat.runtime.engine import Probabilities
    from renewnat.runtime.search import Hypothesis, Sentence


class Form:
    """The form `scaled`, which learns sooner: every embedding is multiplied by √width.

    The other forms override what they do differently.
    """

    ends = 0  # the number of symbols around a sentence's words
    shortest_draft = 1
    first_predicted = FIRST_WORD  # the softmax covers the ids from this one on
    has_biases = True  # in the length classifier and in DSLP's joins
    has_plain_copy = False  # see AttentionCopy
    shares_dropout = False  # between the passes over one batch, when it glances

    def __init__(self, architecture: Architecture) -> None:
        root = architecture.network.width**0.5
        self.source_scale = self.target_scale = self.position_scale = root
        self.prediction_scale = root  # of the words that DSLP's layers pass on
        self.source_positions = architecture.max_length + 1
        # The length's classes are the offsets T - S, from -limit to +limit.
        self.length_is_offset = True
        self.first_length = -architecture.network.max_length_offset
        self.length_classes = 2 * architecture.network.max_length_offset + 1

    def sentence(self, words: Sentence) -> Sentence:
        """As the network reads and writes it."""
        return words

    def with_ends(self, words: Tensor) -> Tensor:
        """The same for a batch."""
        return words

    def between_ends(self, values: Tensor) -> Tensor:
        """From a value for each position to a value for each word."""
        return values

    def encode(self, model: RenewNAT, source: Tensor, is_padded: bool) -> tuple[Tensor, Tensor]:
        """E_X, and the state from which the length is predicted: that of a [LENGTH] token."""
        tokens = source.new_full((len(source), source.size(1) + 1), LENGTH)
        tokens[:, 1:] = source
        states = model.encoder_states(tokens, is_padded)
        return states[:, 1:], states[:, 0]

    def length_of_first_class(self, source_lengths: Any) -> Any:
        return source_lengths * self.length_is_offset + self.first_length

    def key_positions(self, model: RenewNAT, length: int) -> Tensor:
        """The source's positions, as the attention copy sees them."""
        return model.positions(model.target_positions, length)

    def draft_input(self, model: RenewNAT, copied: Tensor, valid: Tensor) -> Tensor:
        return copied

    def next_input(
        self, model: RenewNAT, depth: int, states: Tensor
    ) -> tuple[Tensor, list[Tensor]]:
        """From one draft layer to the next, with any states that predict."""
        states, predicting = model.between_layers(depth, states)
        return model.with_positions_again(states), predicting

    def initialize_join(self, model: RenewNAT, join: nn.Linear) -> None:
        """It starts by passing the state on, which a random map would scramble."""
        join.weight.data.zero_().fill_diagonal_(1)
        join.bias.data.zero_()

    def length_share(self, glanced: Tensor, valid: Tensor) -> Tensor | float:
        """A further factor of L_len."""
        return 1.0

    def score(self, candidates: Hypothesis) -> Probabilities:
        """By which NPD ranks them."""
        return candidates.mean_log_probability()


class SourceScaled(Form):
    """Only the source's words are multiplied by √width."""

    has_plain_copy = True

    def __init__(self, architecture: Architecture) -> None:
        super().__init__(architecture)
        self.target_scale = self.position_scale = self.prediction_scale = 1.0

    def key_positions(self, model: RenewNAT, length: int) -> Tensor:
        return model.positions(model.source_positions, length + 1)[1:]  # [LENGTH] has the first

    def next_input(
        self, model: RenewNAT, depth: int, states: Tensor
    ) -> tuple[Tensor, list[Tensor]]:
        states, predicting = super().next_input(model, depth, states)
        return model.dropout(states), predicting


class Authors(Form):
    """The network of the authors' code. tests/unit/test_published.py holds it to their outputs.

    A sentence is <s>, its words, and </s>. Both symbols count in its length, and take a loss.
    """

    ends = shortest_draft = 2
    first_predicted = 0
    has_biases = False
    has_plain_copy = True
    shares_dropout = True

    def __init__(self, architecture: Architecture) -> None:
        self.source_scale = self.target_scale = self.position_scale = self.prediction_scale = 1.0
        self.source_positions = architecture.max_length + self.ends
        # The length's class is T itself.
        self.length_is_offset = False
        self.first_length = 0
        self.length_classes = architecture.max_length + self.ends + 1

    def sentence(self, words: Sentence) -> Sentence:
        return [BOS, *words, EOS]

    def with_ends(self, words: Tensor) -> Tensor:
        tokens = words.new_full((len(words), words.size(1) + self.ends), PAD)
        tokens[:, 0] = BOS
        tokens[:, 1:-1] = words
        return tokens.scatter(1, (words != PAD).sum(1, keepdim=True) + 1, EOS)

    def between_ends(self, values: Tensor) -> Tensor:
        return values[:, 1:-1]

    def encode(self, model: RenewNAT, source: Tensor, is_padded: bool) -> tuple[Tensor, Tensor]:
        """The length is predicted from the mean of E_X."""
        states = model.encoder_states(source, is_padded)
        if not is_padded:
            return states, states.mean(1)
        valid = (source != PAD)[..., None]
        return states, (states * valid).sum(1) / valid.sum(1)

    def key_positions(self, model: RenewNAT, length: int) -> Tensor:
        return model.positions(model.source_positions, length)

    def draft_input(self, model: RenewNAT, copied: Tensor, valid: Tensor) -> Tensor:
        """The first position reads <s> and the last </s>, in place of the copy."""
        is_word = valid.new_zeros(valid.shape)
        is_word[:, 1:-1] = valid[:, 2:]
        symbols = valid * EOS
        symbols[:, 0] = BOS
        return copied.where(is_word[..., None], model.embed(symbols))

    def next_input(
        self, model: RenewNAT, depth: int, states: Tensor
    ) -> tuple[Tensor, list[Tensor]]:
        """The positions and dropout come first, so DSLP predicts from a state that has them."""
        return model.between_layers(depth, model.dropout(model.with_positions_again(states)))

    def initialize_join(self, model: RenewNAT, join: nn.Linear) -> None:
        model.initialize(join)

    def length_share(self, glanced: Tensor, valid: Tensor) -> Tensor | float:
        """The share of the batch's positions that were not glanced."""
        return 1 - glanced.sum() / valid.sum()

    def score(self, candidates: Hypothesis) -> Probabilities:
        return candidates.mean_probability()


class AuthorsDslp(Authors):
    """The authors' DSLP scales the target's words, and predicts the length as an offset."""

    def __init__(self, architecture: Architecture) -> None:
        super().__init__(architecture)
        self.target_scale = architecture.network.width**0.5
        self.length_is_offset = True
        self.first_length = -architecture.network.max_length_offset
        self.length_classes = 2 * architecture.network.max_length_offset

    def length_share(self, glanced: Tensor, valid: Tensor) -> Tensor | float:
        return 1.0


def form_of(architecture: Architecture) -> Form:
    name = architecture.network.form
    if name == "authors" and architecture.method.predicts_between_layers:
        return AuthorsDslp(architecture)
    forms = {"scaled": Form, "source_scaled": SourceScaled, "authors": Authors}
    return forms[name](architecture)
