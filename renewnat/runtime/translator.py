"""Translating raw text with a MODEL folder."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from importlib.util import find_spec
from itertools import starmap
from numbers import Integral
from os import PathLike
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Literal, Self

from renewnat.config.decoding import Decoding
from renewnat.config.models import Device
from renewnat.config.plugins import load_all
from renewnat.errors import RenewNATError
from renewnat.runtime.algorithm import Decoded, Ranker, decode
from renewnat.runtime.engine import Engine
from renewnat.runtime.forking import PerProcess
from renewnat.runtime.lines import blocks, search_lines
from renewnat.runtime.machine import Block, Machine, overlapped
from renewnat.runtime.model_folder import (
    SHORTLIST_FILE,
    TRIGRAMS_FILE,
    FolderConfig,
    ModelConfig,
    holds_transformer,
)
from renewnat.runtime.search import Sentence
from renewnat.runtime.shortlist import Shortlist
from renewnat.runtime.trigrams import Trigrams
from renewnat.text.segmenter import Segmenter

EngineName = Literal["torch", "onnx"]

# By name, so that no engine imports another's library.
ENGINES = {
    "torch": "renewnat.model.torch_engine:open_engine",
    "onnx": "renewnat.runtime.onnx_engine:open_engine",
}
TRANSFORMER = "renewnat.runtime.transformer:TransformerTranslator"
BATCHES_AHEAD = 32  # a stream is sorted by length within this many batches


class Loading(Machine):
    model: Path
    engine: EngineName | None
    shortlist: bool
    plugins: tuple[Path, ...] = ()

    def segmenter(self, config: FolderConfig) -> Segmenter:
        segmenter = Segmenter(self.model, config.text)
        if len(segmenter.vocabulary) != config.architecture.vocabulary_size:
            raise RenewNATError(f"{self.model}: vocabulary_size is not that of its vocabulary.")
        if lost := segmenter.target.lost():
            warnings.warn(f"This model writes no {lost}: it was trained without.", stacklevel=4)
        return segmenter


@dataclass(frozen=True)
class Translator:
    """Threads may share one, and a forked process may go on using it."""

    engine: Engine
    segmenter: Segmenter
    decoding: Decoding
    shortlist: Shortlist | None = None
    teacher: Ranker | None = None
    workers: PerProcess[ThreadPoolExecutor] | None = None
    trigrams: Trigrams | None = None

    @classmethod
    def load(
        cls,
        model: str | PathLike[str],
        engine: EngineName | None = None,
        *,
        device: Device = "auto",
        threads: int | None = None,
        shortlist: bool = False,
        workers: int = 1,
        plugins: Sequence[str | PathLike[str]] = (),
    ) -> Self:
        """Open a MODEL folder. For the torch engine, `threads` holds for the whole process."""
        machine = {"device": device, "threads": threads, "workers": workers}
        given = machine | {"model": model, "engine": engine, "shortlist": shortlist}
        how = Loading.checked(given | {"plugins": plugins}, "An argument", one_line=True)
        load_all(how.plugins)
        kind = resolve_name(TRANSFORMER) if holds_transformer(how.model) else cls
        pool = PerProcess(lambda: ThreadPoolExecutor(how.workers)) if how.workers > 1 else None
        return replace(kind.open(how), workers=pool)

    @classmethod
    def open(cls, how: Loading) -> Self:
        has_torch = find_spec("torch") is not None
        engine = how.engine or ("torch" if has_torch else "onnx")
        if engine == "torch" and not has_torch:
            raise RenewNATError("The torch engine needs torch. Install it, or use the onnx engine.")
        config = ModelConfig.load(how.model)
        if config.decoding.ranker == "teacher":
            raise RenewNATError(f"{how.model} holds no teacher: set decoding.ranker to model.")
        segmenter, listed = how.segmenter(config), how.shortlist or config.decoding.shortlist
        has_trigrams = TRIGRAMS_FILE in config.sha256
        if config.architecture.reads_trigrams(config.decoding) and not has_trigrams:
            raise RenewNATError(
                f"{how.model} holds no trigrams: set trigram_weight to 0, and lower any "
                "penalty that was chosen with them."
            )
        return cls(
            resolve_name(ENGINES[engine])(how.model, config, how),
            segmenter,
            config.decoding.but(engine=engine, shortlist=listed),
            Shortlist.load(config.read(how.model, SHORTLIST_FILE)) if listed else None,
            trigrams=Trigrams(config.read(how.model, TRIGRAMS_FILE)) if has_trigrams else None,
        )

    @property
    def max_length(self) -> int:
        return self.engine.architecture.max_length

    def translate(
        self,
        lines: Iterable[str],
        *,
        length_beam: int | None = None,
        batch_size: int = 32,
        alpha: float | None = None,
        passes: int | None = None,
        beam: int | None = None,
        split_sentences: bool | None = None,
    ) -> list[str]:
        """One translation for each line, in order. What is None is as the MODEL stores it."""
        chosen = self.using(length_beam=length_beam, alpha=alpha, passes=passes, beam=beam)
        return list(chosen.stream(lines, batch_size=batch_size, split_sentences=split_sentences))

    def stream(
        self,
        lines: Iterable[str],
        *,
        length_beam: int | None = None,
        batch_size: int = 32,
        alpha: float | None = None,
        passes: int | None = None,
        beam: int | None = None,
        split_sentences: bool | None = None,
    ) -> Iterator[str]:
        """The same, in bounded memory."""
        if isinstance(lines, str | bytes) or not hasattr(lines, "__iter__"):
            raise RenewNATError(f"Give translate a list of sentences, not {lines!r:.40}.")
        chosen = self.using(length_beam=length_beam, alpha=alpha, passes=passes, beam=beam)
        chosen = chosen.using(split_sentences=split_sentences)
        numbered = blocks(lines, block_size(batch_size))
        return (line for block in chosen.translate_blocks(numbered, batch_size) for line in block)

    def using(self, **changes: Any) -> Self:
        if not (given := {name: value for name, value in changes.items() if value is not None}):
            return self
        decoding = Decoding.checked(given, "An option", one_line=True).over(self.decoding)
        self.engine.architecture.check(decoding)
        return replace(self, decoding=decoding)

    def translate_blocks(self, numbered: Iterable[Block], batch_size: int) -> Iterator[list[str]]:
        def translate(first: int, lines: list[str]) -> list[str]:
            return [*map(self.segmenter.decode, self.ids(lines, batch_size, first))]

        if self.workers:
            return overlapped(translate, numbered, block_size(batch_size))
        return starmap(translate, numbered)

    def ids(self, lines: Sequence[str], batch_size: int = 32, first: int = 1) -> list[Sentence]:
        """`first` is the number of the first line, for messages."""
        how = self.max_length, batch_size, first, self.workers.get().map if self.workers else map
        return search_lines(lines, self.search, self.segmenter, *how, self.decoding)

    def search(self, sources: Sequence[Sentence]) -> list[Sentence]:
        return self.decode(sources).final.sentences()

    def decode(self, sources: Sequence[Sentence]) -> Decoded:
        listed = self.decoding.shortlist and self.shortlist
        words = listed.words(sources) if listed else None
        return decode(self.engine, sources, self.decoding, words, self.teacher, self.trigrams)


def block_size(batch_size: int) -> int:
    if not (isinstance(batch_size, Integral) and 1 <= batch_size <= 10**9):
        raise RenewNATError(f"The batch size must be a whole number from 1, not {batch_size!r}.")
    return batch_size * BATCHES_AHEAD
