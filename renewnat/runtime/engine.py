"""What the decoding algorithm asks of whatever does its arithmetic."""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from renewnat.config.models import Architecture

Ids = NDArray[np.int64]
Mask = NDArray[np.bool_]
Probabilities = NDArray[np.float32]
Needed = Callable[..., Mask | None]  # from a draft's extras, the positions whose word counts


class Context(NamedTuple):
    """What the decoder needs of a batch of sources, in the engine's own kind of array."""

    source: Any
    memory: Any  # E_X
    words: Any = None  # the shortlist: the only ids that may be predicted
    length_logits: Any = None  # in NumPy, if the base model predicts a length
    is_padded: bool = True  # false if the engine knows that no source is


class Prediction(NamedTuple):
    """An entry for each position that was asked for, in reading order."""

    tokens: Ids  # the likeliest
    confidence: Probabilities  # its probability
    extras: tuple[NDArray[np.float32], ...] = ()  # the base model's `draft_outputs`


class Engine(Protocol):
    """A target batch has m rows for each source, one after the other."""

    architecture: Architecture

    def encode(self, source: Ids, words: Ids | None) -> tuple[Context, Ids]:
        """Also the length of each sentence's draft."""

    def draft(self, context: Context, valid: Mask, needed: Needed, count: int = 1) -> Prediction:
        """From the first N-K layers, for the valid positions.

        With a count over 1, an entry is a row of so many words, the likeliest first.
        An engine may leave those that are not needed as <pad>, with a confidence of 1.
        """

    def renew(self, context: Context, sources: Ids, tokens: Ids, wanted: Mask) -> Prediction:
        """From the last K layers, for these of the context's sources, at the wanted positions."""
