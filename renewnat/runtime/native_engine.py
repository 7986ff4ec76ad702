"""The `native` engine: int8 on the CPU, in the C++ of native/."""

import os
from importlib import import_module
from inspect import getmembers
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from renewnat.config.decoding import Decoding
from renewnat.config.models import Architecture
from renewnat.errors import RenewNATError
from renewnat.runtime.engine import Context, Ids, Mask, Needed, Prediction
from renewnat.runtime.forking import PerProcess
from renewnat.runtime.machine import Machine, stop_if_abandoned
from renewnat.runtime.search import Found, named_search
from renewnat.runtime.shortlist import Shortlist
from renewnat.runtime.trigrams import Trigrams

compiled = import_module("renewnat._native")

KERNELS_VARIABLE = "RENEWNAT_KERNELS"  # holds it to slower kernels than the processor's best
LONG = 32  # sentences, from which a call takes more workers unasked


def kernels() -> str:
    return os.environ.get(KERNELS_VARIABLE) or compiled.usable_kernels[0]


class NativeEngine:
    """A context's `words` is a whole compiled shortlist, of which each sentence gets its own."""

    def __init__(
        self, architecture: Architecture, weights: dict[str, NDArray[Any]], machine: Machine
    ) -> None:
        self.architecture, self.machine = architecture, machine
        self.parameters = architecture.network.parameters(architecture.vocabulary_size)
        self.threads = machine.threads_for(self.parameters)
        self.turns = PerProcess(compiled.Turns)
        if not all(np.isfinite(each).all() for each in weights.values()):
            raise RenewNATError("The weights are damaged: some are not finite numbers.")
        self.network = compiled.Network(_settings(architecture), weights, kernels())

    def translate(self, sources: Any, decoding: Any) -> list[Found]:
        """All steps in one call, by a `compiled_decoding`."""
        sources = [*map(self.architecture.form.sentence, sources)]
        return self.network.translate(sources, decoding, self.allowance(len(sources)))

    def encode(self, source: Ids, words: Any) -> tuple[Context, Ids]:
        memory, lengths, logits = self.network.encode(source, self.allowance(len(source)))
        return Context(source, memory, words, logits[:, 0]), np.array(lengths)

    def draft(self, context: Context, valid: Mask, needed: Needed, count: int = 1) -> Prediction:
        allowance = self.allowance(len(context.source))
        states, outputs = self.network.draft(context.source, context.memory, valid, allowance)
        extras = tuple(each[valid] for each in outputs)
        wanted, chosen = valid.copy(), needed(*extras)
        if chosen is not None:
            wanted[valid] = chosen
        found = self.network.predict(
            context.source, states, wanted, context.words, count, allowance
        )
        tokens, confidence = (each[valid] if count > 1 else each[valid, 0] for each in found)
        return Prediction(tokens, confidence, extras)

    def renew(self, context: Context, sources: Ids, tokens: Ids, wanted: Mask) -> Prediction:
        source, allowance = context.source[sources], self.allowance(len(sources))
        states = self.network.renew(source, context.memory[sources], tokens, allowance)
        found, confidence = self.network.predict(
            source, states, wanted, context.words, 1, allowance
        )
        return Prediction(found[wanted, 0], confidence[wanted, 0])

    def allowance(self, sentences: int) -> Any:
        """The cores that a call with so many may use."""
        stop_if_abandoned()  # a short call never asks
        workers, threads = self.machine.workers or 1, self.threads
        if sentences >= LONG and self.machine.is_open:
            workers = self.machine.most_workers(sentences)
            threads = self.machine.but(workers=workers).threads_for(self.parameters)
        return compiled.Allowance(workers, threads, self.turns.get(), stop_if_abandoned)


def _settings(architecture: Architecture) -> dict[str, Any]:
    network, lengths = architecture.network, range(architecture.max_length + 1)
    return (
        network.model_dump()
        | dict(getmembers(architecture.form))
        | {
            "kind": architecture.method.native_network,
            "vocabulary_size": architecture.vocabulary_size,
            "max_length": architecture.max_length,
            "max_draft_length": architecture.max_draft_length,
            "draft_layers": network.decoder_layers - architecture.renew_layers,
            "renew_layers": architecture.renew_layers,
            "draft_lengths": [
                architecture.own.longest_draft(network, length) for length in lengths
            ],
        }
    )


class Tables(NamedTuple):
    """A model's shortlist and trigrams, compiled. Either may be None."""

    shortlist: Any = None
    trigrams: Any = None

    @classmethod
    def of(cls, shortlist: Shortlist | None, trigrams: Trigrams | None, size: int) -> Self:
        return cls(
            shortlist and compiled.Shortlist(shortlist.common, shortlist.targets, size),
            trigrams and compiled.Trigrams(trigrams.tables, size),
        )


def compiled_decoding(architecture: Architecture, decoding: Decoding, tables: Tables) -> Any:
    """None where a search or a rule in Python must go step by step."""
    method = architecture.method
    if decoding.rule:
        return None
    if not (method.native_search and method.drafts and decoding.length_beam == 1):
        return None
    options = named_search(method.search, **decoding.search).model_dump()
    return compiled.Decoding(
        search=getattr(compiled, method.native_search)(**options, trigrams=tables.trigrams),
        shortlist=tables.shortlist if decoding.shortlist else None,
        alpha=decoding.alpha,
        delta=decoding.delta,
        renew_all=decoding.renew_all,
        passes=decoding.passes if decoding.renews else 0,
    )
