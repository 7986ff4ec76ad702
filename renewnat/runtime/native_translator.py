"""A Translator on the `native` engine, which takes whole blocks and shares them out itself."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

from renewnat.config.decoding import Decoding
from renewnat.config.plugins import load_all
from renewnat.runtime.algorithm import Decoded, decode
from renewnat.runtime.arrays import arrays_in
from renewnat.runtime.loading import Loading
from renewnat.runtime.model_folder import WEIGHTS_FILE, ModelConfig
from renewnat.runtime.native_engine import NativeEngine, Tables, compiled_decoding
from renewnat.runtime.search import Sentence
from renewnat.runtime.translator import Translator

NO_TABLES = Tables()


@dataclass(frozen=True)
class NativeTranslator(Translator):
    engine: NativeEngine
    tables: Tables = NO_TABLES
    loading: Loading | None = None

    @classmethod
    def on(cls, engine: str, config: ModelConfig, how: Loading) -> Self:
        shortlist, trigrams = how.shortlist_of(config), how.trigrams_of(config)
        weights = arrays_in(config.read(how.model, WEIGHTS_FILE), "weights")
        return cls(
            NativeEngine(config.architecture, weights, how.machine()),
            how.segmenter(config),
            how.decoding_of(config, engine),
            trigrams=trigrams,
            has_workers=how.has_workers,
            takes_every_core=how.is_open,
            loading=how.but(model=how.model.absolute()),
            tables=Tables.of(shortlist, trigrams, config.architecture.vocabulary_size),
        )

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process, as in a multiprocessing pool, opens the folder again."""
        return _opened_again, (self.loading, self.decoding)

    @cached_property
    def in_one_call(self) -> Any:
        return compiled_decoding(self.engine.architecture, self.decoding, self.tables)

    def ids(self, lines: Sequence[str], batch_size: int = 32, first: int = 1) -> list[Sentence]:
        """Only a search in Python needs batches."""
        return super().ids(lines, sys.maxsize if self.in_one_call else batch_size, first)

    def search(self, sources: Sequence[Sentence]) -> list[Sentence]:
        if self.in_one_call:
            return self.engine.translate(sources, self.in_one_call)
        return super().search(sources)

    def decode(self, sources: Sequence[Sentence]) -> Decoded:
        words = self.tables.shortlist if self.decoding.shortlist else None
        return decode(self.engine, sources, self.decoding, words, self.teacher, self.trigrams)


def _opened_again(how: Loading, decoding: Decoding) -> Translator:
    load_all(how.plugins)
    return replace(
        NativeTranslator.on("native", ModelConfig.load(how.model), how), decoding=decoding
    )
