"""A Transformer's model folder as a Translator: on CTranslate2, as people would deploy it."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, Self

import ctranslate2

from renewnat.config.decoding import Decoding
from renewnat.config.models import TransformerArchitecture
from renewnat.errors import RenewNATError
from renewnat.runtime.algorithm import Decoded
from renewnat.runtime.ctranslate import check_finite, compute_type, load_cublas
from renewnat.runtime.engine import Ids
from renewnat.runtime.forking import PerProcess
from renewnat.runtime.lines import Search
from renewnat.runtime.loading import Loading
from renewnat.runtime.machine import Machine
from renewnat.runtime.model_folder import CTRANSLATE2_FOLDER, TransformerConfig
from renewnat.runtime.rule import rewritten
from renewnat.runtime.search import Found, Sentence
from renewnat.runtime.translator import Translator
from renewnat.text.segmenter import Segmenter

CONVERTED_FILES = "config.json", "model.bin", "shared_vocabulary.json"
SHORTLIST_FILE = "vmap.txt"


class Deployed(NamedTuple):
    architecture: TransformerArchitecture
    model: PerProcess[ctranslate2.Translator]


def _in_new_thread(load: Callable[[], ctranslate2.Translator]) -> ctranslate2.Translator:
    """OpenMP ties its threads to the one that loads, and a fork of that one would wait for them."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(load).result()


class TransformerTranslator(Translator):
    engine: Any  # Deployed

    @classmethod
    def open(cls, how: Loading) -> Self:
        config = TransformerConfig.load(how.model)
        names = *CONVERTED_FILES, SHORTLIST_FILE
        files = {name: config.read(how.model, f"{CTRANSLATE2_FOLDER}/{name}") for name in names}
        decoding = how.decoding_of(config, "ctranslate2")
        return cls.of(config.architecture, files, how.segmenter(config), decoding, how.machine())

    @classmethod
    def of(
        cls,
        architecture: TransformerArchitecture,
        files: dict[str, bytes],
        segmenter: Segmenter,
        decoding: Decoding,
        machine: Machine,
    ) -> Self:
        device, precision = "cpu", "int8"
        if machine.device == "cuda":  # only when asked for, as the package brings no cuBLAS
            if not ctranslate2.get_cuda_device_count():
                raise RenewNATError("The device is cuda, but CTranslate2 finds no GPU.")
            load_cublas()
            device, precision = "cuda", "bfloat16"
        threads = machine.threads_for(architecture.network.parameters(architecture.vocabulary_size))

        def load() -> ctranslate2.Translator:
            return ctranslate2.Translator(
                "transformer",
                device,
                compute_type=compute_type(device, precision),
                intra_threads=threads,
                inter_threads=machine.workers or 1,
                files=dict(files),  # it empties the one that it gets
            )

        model = PerProcess(lambda: _in_new_thread(load))
        model.get()  # so that a failure comes now, and the first sentence does not wait
        engine: Any = Deployed(architecture, model)
        return cls(engine, segmenter, decoding, has_workers=machine.has_workers)

    def search(self, sources: Sequence[Sentence]) -> list[Found]:
        return self._best(self._translate(sources))

    def each_batch(
        self, search: Search, batches: Iterable[list[Sentence]]
    ) -> Iterable[list[Found]]:
        """Several workers take their batches from CTranslate2's own queue, and need no GIL."""
        if not self.has_workers:
            return map(search, batches)
        started = [self._translate(batch, asynchronous=True) for batch in batches]
        return (self._best(each.result() for each in batch) for batch in started)

    def _translate(self, sources: Sequence[Sentence], asynchronous: bool = False) -> list[Any]:
        symbols, model = self.segmenter.vocabulary.symbols, self.engine.model.get()
        return model.translate_batch(
            [[symbols[id_] for id_ in ids] for ids in sources],
            asynchronous=asynchronous,
            beam_size=self.decoding.beam,
            length_penalty=self.decoding.length_penalty,
            use_vmap=self.decoding.shortlist,
            max_input_length=0,
            max_decoding_length=self.max_length + 1,
            disable_unk=True,
            return_scores=self.is_scored or model.device == "cuda",
        )

    def _best(self, results: Iterable[Any]) -> list[Found]:
        found, rule = [], self.decoding.made_rule()
        for result in results:
            check_finite(result.scores)
            ids, score = self.segmenter.vocabulary.ids(result.hypotheses[0]), 0.0
            if self.is_scored:  # it comes divided by the length, with </s>, to the penalty
                score = result.scores[0] * (len(ids) + 1) ** self.decoding.length_penalty
            found.append((rewritten(rule, [ids])[0], score))
        return found

    def decode(self, sources: Sequence[Sentence], lengths: Ids | None = None) -> Decoded:
        raise RenewNATError("A Transformer has no draft to explain.")
