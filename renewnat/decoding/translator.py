"""Translating raw text with a MODEL folder."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import count, islice
from os import PathLike
from pathlib import Path
from typing import Literal, Self, get_args

from renewnat.config.models import MAX_LENGTH_BEAM, Device, Masking
from renewnat.decoding.algorithm import Ranker, Sentence, decode
from renewnat.decoding.engine import Engine
from renewnat.decoding.lines import search_lines
from renewnat.errors import RenewNATError
from renewnat.text.model_folder import ModelConfig
from renewnat.text.segmenter import Segmenter

EngineName = Literal["torch", "onnx"]

BATCHES_AHEAD = 32  # a stream is sorted by length within this many batches


class Translator:
    def __init__(
        self, engine: Engine, segmenter: Segmenter, masking: Masking, ranker: Ranker | None = None
    ) -> None:
        self.engine = engine
        self.segmenter = segmenter
        self.masking = masking
        self.ranker = ranker

    @classmethod
    def load(
        cls,
        model: str | PathLike[str],
        engine: EngineName = "torch",
        *,
        device: Device = "auto",
        threads: int | None = None,
    ) -> Self:
        """Open a MODEL folder. For the torch engine, `threads` holds for the whole process."""
        if engine not in get_args(EngineName):
            raise RenewNATError(f"Unknown engine {engine!r}: use torch or onnx.")
        if device not in get_args(Device):
            raise RenewNATError(f"Unknown device {device!r}: use auto, cpu or cuda.")
        if threads is not None and threads < 1:
            raise RenewNATError(f"threads must be at least 1, not {threads}.")
        folder = Path(model)
        config = ModelConfig.load(folder)
        # Imported here, so that the onnx engine never loads torch.
        if engine == "onnx":
            from renewnat.decoding.onnx_engine import open_engine
        else:
            from renewnat.decoding.torch_engine import open_engine
        segmenter = Segmenter(folder, config.text)
        if lost := segmenter.target.lost():
            warnings.warn(f"This model writes no {lost}: it was trained without.", stacklevel=2)
        return cls(open_engine(folder, config, device, threads), segmenter, config.masking)

    def translate(
        self, lines: Iterable[str], *, length_beam: int = 1, batch_size: int = 32
    ) -> list[str]:
        """One translation for each line, in order. A length beam above 1 is NPD."""
        if isinstance(lines, str):
            raise RenewNATError("Give translate a list of sentences, not one string.")
        return list(self.stream(lines, length_beam, batch_size, batch_size * BATCHES_AHEAD))

    def stream(
        self, lines: Iterable[str], length_beam: int, batch_size: int, read_ahead: int
    ) -> Iterator[str]:
        if not 1 <= length_beam <= MAX_LENGTH_BEAM:
            raise RenewNATError(
                f"The length beam must be 1 to {MAX_LENGTH_BEAM}, not {length_beam}."
            )
        if batch_size < 1:
            raise RenewNATError(f"The batch size must be at least 1, not {batch_size}.")
        remaining = iter(lines)
        for number in count(1, read_ahead):
            if not (block := list(islice(remaining, read_ahead))):
                return
            yield from map(self.segmenter.decode, self.ids(block, length_beam, batch_size, number))

    def ids(
        self,
        lines: Sequence[str],
        length_beam: int = 1,
        batch_size: int = 32,
        first_number: int = 1,
    ) -> list[Sentence]:
        search = partial(
            decode, self.engine, masking=self.masking, length_beam=length_beam, ranker=self.ranker
        )
        max_length = self.engine.max_length
        return search_lines(lines, search, self.segmenter, max_length, batch_size, first_number)
