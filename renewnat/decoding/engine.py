"""What the decoding algorithm asks of whatever does its arithmetic."""

from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

Ids = NDArray[np.int64]
Mask = NDArray[np.bool_]
Probabilities = NDArray[np.float32]


class Encoded(NamedTuple):
    """The source and E_X, a row for each sentence, in the engine's own kind of array."""

    source: Any
    memory: Any

    def rows(self, rows: Ids) -> "Encoded":
        return Encoded(self.source[rows], self.memory[rows])


class Engine(Protocol):
    max_length: int

    def encode(self, source: Ids) -> tuple[Encoded, Ids]:
        """Also the predicted length offset T - S of each sentence."""

    def draft(self, encoded: Encoded, valid: Mask) -> tuple[Ids, Probabilities]:
        """The likeliest token at each position, and its probability: both (batch, T)."""

    def fill(self, encoded: Encoded, tokens: Ids, wanted: Mask) -> tuple[Ids, Probabilities]:
        """The same from the last K layers, for the wanted positions only, in reading order."""
