"""A Translator on the `native` engine, which takes whole blocks and shares them out itself."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

from renewnat.config.decoding import Decoding
from renewnat.config.models import Architecture
from renewnat.config.plugins import load_all
from renewnat.runtime.algorithm import Decoded, decode
from renewnat.runtime.arrays import arrays_in
from renewnat.runtime.engine import Ids
from renewnat.runtime.lines import Lines
from renewnat.runtime.loading import Loading
from renewnat.runtime.machine import Machine
from renewnat.runtime.model_folder import WEIGHTS_FILE, ModelConfig
from renewnat.runtime.native_engine import NativeEngine, Tables, compiled_decoding
from renewnat.runtime.search import Found, Sentence
from renewnat.runtime.shortlist import Shortlist
from renewnat.runtime.translator import Translator
from renewnat.runtime.trigrams import Trigrams
from renewnat.text.segmenter import Segmenter

NO_TABLES = Tables()


@dataclass(frozen=True)
class NativeTranslator(Translator):
    engine: NativeEngine
    tables: Tables = NO_TABLES
    loading: Loading | None = None

    @classmethod
    def on(cls, config: ModelConfig, how: Loading) -> Self:
        shortlist, trigrams = how.shortlist_of(config, "native"), how.trigrams_of(config)
        decoding = how.decoding_of(config, "native")
        parts = config.architecture, config.read(how.model, WEIGHTS_FILE), how.segmenter(config)
        opened = cls.of(*parts, decoding, how.machine(), trigrams, shortlist)
        return replace(opened, loading=how.but(model=how.model.absolute()))

    @classmethod
    def of(
        cls,
        architecture: Architecture,
        weights: bytes,
        segmenter: Segmenter,
        decoding: Decoding,
        machine: Machine,
        trigrams: Trigrams | None,
        shortlist: Shortlist | None = None,
    ) -> Self:
        return cls(
            NativeEngine(architecture, arrays_in(weights, "weights"), machine),
            segmenter,
            decoding,
            trigrams=trigrams,
            has_workers=machine.has_workers,
            takes_every_core=machine.is_open,
            tables=Tables.of(shortlist, trigrams, architecture.vocabulary_size),
        )

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process, as in a multiprocessing pool, opens the folder again."""
        return _opened_again, (self.loading, self.decoding)

    @cached_property
    def in_one_call(self) -> Any:
        return compiled_decoding(self.engine.architecture, self.decoding, self.tables)

    def lines(self, batch_size: int) -> Lines:
        """Only a search in Python needs batches."""
        return super().lines(sys.maxsize if self.in_one_call else batch_size)

    def search(self, sources: Sequence[Sentence]) -> list[Found]:
        if self.in_one_call:
            return self.engine.translate(sources, self.in_one_call)
        return super().search(sources)

    def decode(self, sources: Sequence[Sentence], lengths: Ids | None = None) -> Decoded:
        words = self.tables.shortlist if self.decoding.shortlist else None
        return decode(
            self.engine, sources, self.decoding, words, self.teacher, self.trigrams, lengths
        )


def _opened_again(how: Loading, decoding: Decoding) -> Translator:
    load_all(how.plugins)
    return replace(NativeTranslator.on(ModelConfig.load(how.model), how), decoding=decoding)
