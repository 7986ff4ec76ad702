"""The `onnx` engine: int8 graphs on ONNX Runtime, for the CPU. Nothing here imports torch."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from onnxruntime import InferenceSession, SessionOptions

from renewnat.config.models import Architecture, Device
from renewnat.errors import RenewNATError
from renewnat.runtime.engine import Encoded, Engine, Ids, Mask, Prediction
from renewnat.runtime.model_folder import EMBEDDING_FILE, ModelConfig, graph_files

ROWS = 128  # positions whose logits exist at once, so that they stay in the processor's cache


class OnnxEngine:
    def __init__(self, folder: Path, architecture: Architecture, threads: int | None) -> None:
        self.folder, self.architecture = folder, architecture
        self.options = SessionOptions()
        self.options.intra_op_num_threads = threads or 0  # 0: all cores
        # Each graph has its own threads. Left spinning, they would slow the next graph's.
        self.options.add_session_config_entry("session.force_spinning_stop", "1")
        self.graph = cache(self._open)  # most uses never need one of them

    def encode(self, source: Ids, words: Ids | None) -> tuple[Encoded, Ids]:
        memory, lengths = self._run("encode", source=source)
        return Encoded(source, memory, words), lengths

    def draft(self, encoded: Encoded, valid: Mask) -> Prediction:
        return self._predict("draft", encoded, valid=valid, places=np.flatnonzero(valid))

    def fill(self, encoded: Encoded, tokens: Ids, wanted: Mask) -> Prediction:
        return self._predict("fill", encoded, tokens=tokens, places=np.flatnonzero(wanted))

    def _predict(self, step: str, encoded: Encoded, **inputs: Any) -> Prediction:
        states, *blank = self._run(step, source=encoded.source, memory=encoded.memory, **inputs)
        graph, words = "predict", {}
        if encoded.words is not None:
            graph, words = "predict_among", {"words": encoded.words}
        parts = np.array_split(states, -(-len(states) // ROWS))
        found = zip(*(self._run(graph, states=part, **words) for part in parts), strict=True)
        return Prediction(*map(np.concatenate, found), *blank)

    def _run(self, graph: str, **inputs: Any) -> list[Any]:
        return self.graph(graph).run(None, inputs)

    def _open(self, name: str) -> InferenceSession:
        file = self.folder / graph_files(self.architecture)[name]
        return InferenceSession(file, self.options, providers=["CPUExecutionProvider"])


def open_engine(folder: Path, config: ModelConfig, device: Device, threads: int | None) -> Engine:
    if device == "cuda":
        raise RenewNATError("The onnx engine runs on the CPU. For a GPU, use the torch engine.")
    config.verify(folder, EMBEDDING_FILE, *graph_files(config.architecture).values())
    return OnnxEngine(folder, config.architecture, threads)
