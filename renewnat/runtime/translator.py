"""Translating raw text with a MODEL folder."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Literal, Self, get_args

from renewnat.config.models import MAX_LENGTH_BEAM, Device, Masking
from renewnat.errors import RenewNATError
from renewnat.runtime.algorithm import Ranker, Sentence, decode
from renewnat.runtime.engine import Engine
from renewnat.runtime.lines import blocks, search_lines
from renewnat.runtime.model_folder import SHORTLIST_FILE, ModelConfig
from renewnat.runtime.shortlist import Shortlist
from renewnat.text.segmenter import Segmenter

EngineName = Literal["torch", "onnx"]

BATCHES_AHEAD = 32  # a stream is sorted by length within this many batches


@dataclass
class Translator:
    engine: Engine
    segmenter: Segmenter
    masking: Masking
    blank_penalty: float = 0.0
    shortlist: Shortlist | None = None
    ranker: Ranker | None = None

    @classmethod
    def load(
        cls,
        model: str | PathLike[str],
        engine: EngineName = "torch",
        *,
        device: Device = "auto",
        threads: int | None = None,
        shortlist: bool = False,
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
            from renewnat.runtime.onnx_engine import open_engine
        else:
            from renewnat.model.torch_engine import open_engine
        segmenter = Segmenter(folder, config.text)
        if lost := segmenter.target.lost():
            warnings.warn(f"This model writes no {lost}: it was trained without.", stacklevel=2)
        opened = open_engine(folder, config, device, threads)
        translator = cls(opened, segmenter, config.masking, config.blank_penalty)
        if shortlist:
            config.verify(folder, SHORTLIST_FILE)
            translator.shortlist = Shortlist.load(folder / SHORTLIST_FILE)
        return translator

    def translate(
        self, lines: Iterable[str], *, length_beam: int = 1, batch_size: int = 32
    ) -> list[str]:
        """One translation for each line, in order. A length beam above 1 is NPD."""
        return list(self.stream(lines, length_beam=length_beam, batch_size=batch_size))

    def stream(
        self, lines: Iterable[str], *, length_beam: int = 1, batch_size: int = 32
    ) -> Iterator[str]:
        """The same, in bounded memory."""
        if isinstance(lines, str):
            raise RenewNATError("Give translate a list of sentences, not one string.")
        self.check(length_beam, batch_size)
        return (
            self.segmenter.decode(ids)
            for number, block in blocks(lines, batch_size * BATCHES_AHEAD)
            for ids in self.ids(block, length_beam, batch_size, number)
        )

    def check(self, length_beam: int, batch_size: int) -> None:
        if not 1 <= length_beam <= MAX_LENGTH_BEAM:
            raise RenewNATError(
                f"The length beam must be 1 to {MAX_LENGTH_BEAM}, not {length_beam}."
            )
        if length_beam > 1 and self.engine.architecture.blanks:
            raise RenewNATError("This model predicts no length, so its length beam must be 1.")
        if batch_size < 1:
            raise RenewNATError(f"The batch size must be at least 1, not {batch_size}.")

    def ids(
        self,
        lines: Sequence[str],
        length_beam: int = 1,
        batch_size: int = 32,
        first_number: int = 1,
    ) -> list[Sentence]:
        search = partial(self.search, length_beam=length_beam)
        max_length = self.engine.architecture.max_length
        return search_lines(lines, search, self.segmenter, max_length, batch_size, first_number)

    def search(self, sources: Sequence[Sentence], length_beam: int = 1) -> list[Sentence]:
        words = self.shortlist.words(sources) if self.shortlist else None
        return decode(
            self.engine, sources, self.masking, length_beam, self.ranker, self.blank_penalty, words
        )
