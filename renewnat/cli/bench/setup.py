"""What the benchmark holds equal for all systems."""

from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from renewnat.config.base import Settings
from renewnat.config.runs import Run
from renewnat.text.vocabulary import FIRST_WORD

LENGTH = 28  # tokens, in and out
RENEWED = 0.3
LENGTH_BEAM = 5


class Setup(Settings):
    nat: Run
    base: Run
    transformer: Run
    vocabulary_size: int
    threads: int
    workers: int = 1
    device: Literal["cpu", "cuda"]
    folder: Path


def word(id_: int) -> str:
    """Of letters alone: a line of codes such as w17 would go round the model."""
    return "w" + "".join("abcdefghij"[int(digit)] for digit in str(id_))


def zipf(size: int, shape: tuple[int, ...], skipped: int = 0) -> NDArray[Any]:
    """Seeded word ids, as unevenly frequent as real words are."""
    ids = np.arange(FIRST_WORD + skipped, size)
    weights = 1 / (ids - FIRST_WORD + 1)
    return np.random.default_rng(0).choice(ids, shape, p=weights / weights.sum())
