"""A teacher or baseline on CTranslate2: beam search, and ranking for NPD."""

import json
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import ctranslate2
import numpy as np

from renewnat.runtime.ctranslate import check_finite, compute_type
from renewnat.runtime.lines import Lines, unscored
from renewnat.runtime.search import Sentence
from renewnat.text.segmenter import Segmenter
from renewnat.text.vocabulary import BOS, LENGTH, MASK, SPECIALS, UNK

CPU_TOKENS, GPU_TOKENS = 1024, 4096  # of a batch


class Autoregressive:
    length_penalty = 1.0

    def __init__(
        self,
        model: Path,
        segmenter: Segmenter,
        max_length: int,
        threads: int,
        device: str = "cpu",
        precision: str = "float32",
        workers: int = 1,
    ) -> None:
        """bfloat16 is not the default: the beam's sums would be in it too, and would tie."""
        precision = compute_type(device, precision)
        self.model = ctranslate2.Translator(
            str(model), device, compute_type=precision, intra_threads=threads, inter_threads=workers
        )
        # A teacher from fairseq has no [MASK], and its target may have a vocabulary of its own.
        (file,) = {*model.glob("*_vocabulary.json")} - {model / "source_vocabulary.json"}
        specials = {SPECIALS[id_] for id_ in (BOS, UNK, MASK, LENGTH)}
        self.suppressed = [
            [symbol] for symbol in json.loads(file.read_bytes()) if symbol in specials
        ]
        self.segmenter = segmenter
        self.max_length = max_length
        self.is_on_gpu = device == "cuda"
        self.batching = {
            "max_batch_size": GPU_TOKENS if self.is_on_gpu else CPU_TOKENS,
            "batch_type": "tokens",
            "max_input_length": 0,  # or it would cut input at 1,024 tokens, without a word
        }

    def search(
        self, sources: Sequence[Sentence], beam: int, shortlist: bool = False
    ) -> list[Sentence]:
        """An output longer than max_length is one that did not finish."""
        results = self.model.translate_batch(
            self._symbols(sources),
            beam_size=beam,
            length_penalty=self.length_penalty,
            use_vmap=shortlist,
            max_decoding_length=self.max_length + 1,
            suppress_sequences=self.suppressed,
            return_scores=beam > 1 or self.is_on_gpu,  # they would slow a CPU's greedy search
            **self.batching,
        )
        check_finite(score for result in results for score in result.scores)
        return [self.segmenter.vocabulary.ids(result.hypotheses[0]) for result in results]

    def ids(self, lines: Sequence[str], beam: int, batch_size: int = 32) -> list[Sentence]:
        search = unscored(partial(self.search, beam=beam))
        return Lines(search, self.segmenter, self.max_length, batch_size).ids(lines)

    def translate(self, lines: Sequence[str], beam: int) -> list[str]:
        return [*map(self.segmenter.decode, self.ids(lines, beam))]

    def teach(self, lines: Sequence[str], beam: int) -> list[str | None]:
        """From training text to training text. None is a line that it cannot finish."""
        segmenter, vocabulary = self.segmenter, self.segmenter.vocabulary
        split = (segmenter.pieces.split(segmenter.source.recase(line.split())) for line in lines)
        sources = [*map(vocabulary.ids, split)]
        found = iter(self.search([ids for ids in sources if len(ids) <= self.max_length], beam))
        lessons: list[str | None] = []
        for source in sources:
            ids = next(found) if len(source) <= self.max_length else None
            if ids is None or len(ids) > self.max_length:
                lessons.append(None)
            else:
                lessons.append(segmenter.words(vocabulary.pieces(ids)))
        return lessons

    def rank(self, sources: Sequence[Sentence], candidates: Sequence[Sentence]) -> list[float]:
        """The mean log-probability of each candidate, its </s> included."""
        scores = self.model.score_batch(
            self._symbols(sources), self._symbols(candidates), **self.batching
        )
        means = [float(np.mean(score.log_probs)) for score in scores]
        check_finite(means)
        return means

    def _symbols(self, sentences: Sequence[Sentence]) -> list[list[str]]:
        return [[self.segmenter.vocabulary.symbols[id_] for id_ in ids] for ids in sentences]
