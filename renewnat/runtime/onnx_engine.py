"""The `onnx` engine: int8 graphs on ONNX Runtime, for the CPU."""

from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
from onnxruntime import InferenceSession, SessionOptions

from renewnat.config.models import Device
from renewnat.errors import RenewNATError
from renewnat.runtime.engine import Context, Engine, Ids, Mask, Prediction
from renewnat.runtime.model_folder import EMBEDDING_FILE, ModelConfig, graph_files

ROWS = 128  # positions whose logits exist at once, so that they stay in the processor's cache


class OnnxEngine:
    def __init__(self, folder: Path, config: ModelConfig, threads: int | None) -> None:
        self.architecture, self.threads = config.architecture, threads
        files = graph_files(self.architecture).items()
        self.unopened = {name: config.read(folder, file) for name, file in files}
        self.embedding = np.frombuffer(config.read(folder, EMBEDDING_FILE), np.uint8)
        self.graphs: dict[str, InferenceSession] = {}  # most uses never need one of them
        self.opening = Lock()

    def encode(self, source: Ids, words: Ids | None) -> tuple[Context, Ids]:
        memory, lengths = self._run("encode", source=source)
        return Context(source, memory, words), lengths

    def draft(self, context: Context, valid: Mask) -> Prediction:
        return self._predict("draft", context, valid=valid, places=np.flatnonzero(valid))

    def renew(self, context: Context, sources: Ids, tokens: Ids, wanted: Mask) -> Prediction:
        context = Context(context.source[sources], context.memory[sources], context.words)
        return self._predict("renew", context, tokens=tokens, places=np.flatnonzero(wanted))

    def _predict(self, step: str, context: Context, **inputs: Any) -> Prediction:
        states, *extras = self._run(step, source=context.source, memory=context.memory, **inputs)
        graph, words = "predict", {}
        if context.words is not None:
            graph, words = "predict_among", {"words": context.words}
        parts = np.array_split(states, -(-len(states) // ROWS))
        found = zip(*(self._run(graph, states=part, **words) for part in parts), strict=True)
        tokens, confidence = map(np.concatenate, found)
        return Prediction(tokens, confidence, tuple(extras))

    def _run(self, graph: str, **inputs: Any) -> list[Any]:
        with self.opening:
            if graph not in self.graphs:
                self.graphs[graph] = self._open(graph)
        return self.graphs[graph].run(None, inputs)

    def _open(self, name: str) -> InferenceSession:
        options = SessionOptions()
        options.intra_op_num_threads = self.threads or 0  # 0: all cores
        # Each graph has its own threads. Left spinning, they would slow the next graph's.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        # The graphs share one copy of the embeddings.
        options.add_session_config_entry(
            "session.use_external_initializer_file_buffers_directly", "1"
        )
        options.add_external_initializers_from_files_in_memory(
            [EMBEDDING_FILE], [self.embedding], [len(self.embedding)]
        )
        graph = self.unopened.pop(name)
        return InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def open_engine(folder: Path, config: ModelConfig, device: Device, threads: int | None) -> Engine:
    if device == "cuda":
        raise RenewNATError("The onnx engine runs on the CPU. For a GPU, use the torch engine.")
    return OnnxEngine(folder, config, threads)
