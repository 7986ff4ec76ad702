"""Translating raw text with a model folder."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from io import TextIOBase
from itertools import chain, starmap
from numbers import Integral
from os import PathLike
from pkgutil import resolve_name
from threading import Lock
from typing import Any, Self

from renewnat.config.decoding import Decoding
from renewnat.config.models import Device
from renewnat.config.plugins import load_all
from renewnat.errors import RenewNATError
from renewnat.runtime.algorithm import Decoded, Ranker, decode
from renewnat.runtime.engine import Engine, Ids
from renewnat.runtime.forking import PerProcess
from renewnat.runtime.lines import Lines, Search, blocks
from renewnat.runtime.loading import EngineName, Loading
from renewnat.runtime.machine import Block, overlapped
from renewnat.runtime.model_folder import ModelConfig, holds_transformer
from renewnat.runtime.parts import Scored
from renewnat.runtime.search import Found, Sentence
from renewnat.runtime.shortlist import Shortlist
from renewnat.runtime.trigrams import Trigrams
from renewnat.text.segmenter import Segmenter

# By name, so that no engine imports another's library.
TORCH = "renewnat.model.torch_engine:open_engine"
NATIVE = "renewnat.runtime.native_translator:NativeTranslator"
TRANSFORMER = "renewnat.runtime.transformer:TransformerTranslator"
BATCHES_AHEAD = 32  # a stream is sorted by length within this many batches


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
    has_workers: bool = False
    takes_every_core: bool = False  # for long input
    is_scored: bool = False  # whether confidences are wanted, where they take time

    @classmethod
    def load(
        cls,
        model: str | PathLike[str],
        engine: EngineName | None = None,
        *,
        device: Device = "auto",
        threads: int | None = None,
        shortlist: bool | None = None,
        workers: int | None = None,
        plugins: Sequence[str | PathLike[str]] = (),
    ) -> Self:
        """Open a model folder. For the torch engine, `threads` holds for the whole process."""
        machine = {"device": device, "threads": threads, "workers": workers}
        given = machine | {"model": model, "engine": engine, "shortlist": shortlist}
        how = Loading.checked(given | {"plugins": plugins}, "An argument", one_line=True)
        load_all(how.plugins)
        if holds_transformer(how.model):
            return resolve_name(TRANSFORMER).open(how)
        config = ModelConfig.load(how.model)
        kind = resolve_name(NATIVE) if how.engine_for(config) == "native" else cls
        return kind.on(config, how)

    @classmethod
    def on(cls, config: ModelConfig, how: Loading) -> Self:
        decoding, segmenter = how.decoding_of(config, "torch"), how.segmenter(config)
        return cls(
            resolve_name(TORCH)(how.model, config, how),
            segmenter,
            decoding,
            how.shortlist_of(config, "torch"),
            workers=PerProcess(lambda: ThreadPoolExecutor(how.workers))
            if how.has_workers
            else None,
            trigrams=how.trigrams_of(config),
            has_workers=how.has_workers,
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
        """One translation for each line, in order. What is None is as the model stores it."""
        chosen = self.using(
            length_beam=length_beam,
            alpha=alpha,
            passes=passes,
            beam=beam,
            split_sentences=split_sentences,
        )
        done = chosen.translate_blocks(_in_blocks(lines, batch_size), batch_size, is_at_hand=True)
        return [line.translation for block in done for line in block]

    def translate_scored(
        self,
        lines: Iterable[str],
        *,
        length_beam: int | None = None,
        batch_size: int = 32,
        alpha: float | None = None,
        passes: int | None = None,
        beam: int | None = None,
        split_sentences: bool | None = None,
    ) -> list[Scored]:
        """The same, but each has a `translation`, and a `confidence` from 0 to 1."""
        chosen = replace(self, is_scored=True).using(
            length_beam=length_beam,
            alpha=alpha,
            passes=passes,
            beam=beam,
            split_sentences=split_sentences,
        )
        done = chosen.translate_blocks(_in_blocks(lines, batch_size), batch_size, is_at_hand=True)
        return [*chain.from_iterable(done)]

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
        """Like `translate`, in bounded memory."""
        chosen = self.using(
            length_beam=length_beam,
            alpha=alpha,
            passes=passes,
            beam=beam,
            split_sentences=split_sentences,
        )
        done = chosen.translate_blocks(_in_blocks(lines, batch_size), batch_size)
        return (line.translation for block in done for line in block)

    def using(self, **changes: Any) -> Self:
        if not (given := {name: value for name, value in changes.items() if value is not None}):
            return self
        decoding = Decoding.checked(given, "An option", one_line=True).over(self.decoding)
        self.engine.architecture.check(decoding)
        return replace(self, decoding=decoding)

    def translate_blocks(
        self, numbered: Iterable[Block], batch_size: int, is_at_hand: bool = False
    ) -> Iterator[list[Scored]]:
        """Unless asked for workers, it reads ahead only where that cannot keep an answer back."""
        turn = Lock()

        def translate(first: int, lines: list[str]) -> list[Scored]:
            return self.lines(batch_size).translate(lines, self.decoding, first, turn)

        if self.has_workers or (self.takes_every_core and is_at_hand):
            return overlapped(translate, numbered, block_size(batch_size))
        return starmap(translate, numbered)

    def lines(self, batch_size: int) -> Lines:
        return Lines(self.search, self.segmenter, self.max_length, batch_size, self.each_batch)

    def each_batch(
        self, search: Search, batches: Iterable[list[Sentence]]
    ) -> Iterable[list[Found]]:
        return self.workers.get().map(search, batches) if self.workers else map(search, batches)

    def search(self, sources: Sequence[Sentence]) -> list[Found]:
        return self.decode(sources).final.found()

    def decode(self, sources: Sequence[Sentence], lengths: Ids | None = None) -> Decoded:
        listed = self.decoding.shortlist and self.shortlist
        words = (
            listed.words(sources, self.engine.architecture.form.first_predicted) if listed else None
        )
        return decode(
            self.engine, sources, self.decoding, words, self.teacher, self.trigrams, lengths
        )


def _in_blocks(lines: Iterable[str], batch_size: int) -> Iterator[Block]:
    if isinstance(lines, (str, bytes)) or not hasattr(lines, "__iter__"):
        raise RenewNATError(f"Give translate a list of sentences, not {lines!r:.40}.")
    if isinstance(lines, TextIOBase):  # a file's line ends are no part of its lines
        lines = (line.rstrip("\r\n") for line in lines)
    return blocks(lines, block_size(batch_size))


def block_size(batch_size: int) -> int:
    if not (isinstance(batch_size, (int, Integral)) and 1 <= batch_size <= 10**9):
        raise RenewNATError(f"The batch size must be a whole number from 1, not {batch_size!r}.")
    return batch_size * BATCHES_AHEAD
