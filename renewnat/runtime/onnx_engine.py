"""The `onnx` engine: int8 graphs on ONNX Runtime, for the CPU."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from onnxruntime import InferenceSession, SessionOptions

from renewnat.errors import RenewNATError
from renewnat.runtime.engine import Context, Engine, Ids, Mask, Needed, Prediction, Probabilities
from renewnat.runtime.forking import PerProcess
from renewnat.runtime.machine import Machine
from renewnat.runtime.model_folder import EMBEDDING_FILE, ModelConfig, graph_files
from renewnat.text.vocabulary import PAD

ROWS = 128  # positions whose logits exist at once, so that they stay in the processor's cache


class OnnxEngine:
    def __init__(self, folder: Path, config: ModelConfig, threads: int) -> None:
        self.architecture, self.threads = config.architecture, threads
        # Each shortcut moves int8's rounding a little, and a stored model keeps its output.
        self.shortcuts = config.format_version > 1
        files = graph_files(self.architecture).items()
        self.embedding = np.frombuffer(config.read(folder, EMBEDDING_FILE), np.uint8)
        # Each is opened at its first use: most uses never need one of them.
        self.graphs: dict[str, PerProcess[InferenceSession]] = {}
        for name, file in files:
            graph = config.read(folder, file)
            opening = partial(_open, graph, self.embedding, threads, self.shortcuts)
            self.graphs[name] = PerProcess(opening)

    def encode(self, source: Ids, words: Ids | None) -> tuple[Context, Ids]:
        memory, lengths, *offsets = self._run("encode", source=source)
        return Context(source, memory, words, *offsets), lengths

    def draft(self, context: Context, valid: Mask, needed: Needed, count: int = 1) -> Prediction:
        states, *extras = self._decode("draft", context, valid, valid=valid)
        chosen = needed(*extras) if self.shortcuts else None
        if chosen is None:
            return Prediction(*self._predict(states, context.words, count), tuple(extras))
        shape = (len(states), count) if count > 1 else (len(states),)
        tokens, confidence = np.full(shape, PAD), np.ones(shape, np.float32)
        if len(states := states[chosen]):
            tokens[chosen], confidence[chosen] = self._predict(states, context.words, count)
        return Prediction(tokens, confidence, tuple(extras))

    def renew(self, context: Context, sources: Ids, tokens: Ids, wanted: Mask) -> Prediction:
        context = Context(context.source[sources], context.memory[sources], context.words)
        (states,) = self._decode("renew", context, wanted, tokens=tokens)
        return Prediction(*self._predict(states, context.words))

    def _decode(self, step: str, context: Context, wanted: Mask, **inputs: Any) -> list[Any]:
        (places,) = wanted.ravel().nonzero()
        return self._run(
            step, source=context.source, memory=context.memory, places=places, **inputs
        )

    def _predict(self, states: Any, words: Ids | None, count: int = 1) -> tuple[Ids, Probabilities]:
        rows = ROWS
        if words is not None and self.shortcuts:  # each call gathers their weights again
            rows *= -(-self.architecture.vocabulary_size // len(words))
        if len(states) <= rows:
            return self._likeliest(states, words, count)
        parts = np.array_split(states, -(-len(states) // rows))
        found = zip(*(self._likeliest(part, words, count) for part in parts), strict=True)
        tokens, confidence = map(np.concatenate, found)
        return tokens, confidence

    def _likeliest(self, states: Any, words: Ids | None, count: int) -> tuple[Ids, Probabilities]:
        graph, inputs = ("predict", {}) if words is None else ("predict_among", {"words": words})
        if count == 1:
            tokens, confidence = self._run(graph, ["tokens", "confidence"], states=states, **inputs)
            return tokens, confidence
        (probabilities,) = self._run(graph, ["probabilities"], states=states, **inputs)
        rows, shape = np.arange(len(states)), (count, len(states))
        columns, confidence = np.empty(shape, np.int64), np.empty(shape, np.float32)
        for rank in range(count):  # argmax is vectorized, and no partial sort is
            columns[rank] = best = probabilities.argmax(1)
            confidence[rank], probabilities[rows, best] = probabilities[rows, best], 0
        return (columns if words is None else words[columns]).T, confidence.T

    def _run(self, graph: str, outputs: list[str] | None = None, **inputs: Any) -> list[Any]:
        return self.graphs[graph].get().run(outputs, inputs)


def _open(graph: bytes, embedding: Any, threads: int, shortcuts: bool) -> InferenceSession:
    options = SessionOptions()
    options.intra_op_num_threads = threads  # left to itself, it would ignore taskset
    # Each graph has its own threads. Left spinning, they would slow the next graph's.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    # The graphs share one copy of the embeddings.
    options.add_session_config_entry("session.use_external_initializer_file_buffers_directly", "1")
    options.add_external_initializers_from_files_in_memory(
        [EMBEDDING_FILE], [embedding], [len(embedding)]
    )
    slow = ["SkipLayerNormFusion"] if shortcuts else []  # several times as slow as its two parts
    return InferenceSession(graph, options, ["CPUExecutionProvider"], disabled_optimizers=slow)


def open_engine(folder: Path, config: ModelConfig, machine: Machine) -> Engine:
    if machine.device == "cuda":
        raise RenewNATError("The onnx engine runs on the CPU. For a GPU, use the torch engine.")
    return OnnxEngine(folder, config, machine.threads_for(config.parameters))
