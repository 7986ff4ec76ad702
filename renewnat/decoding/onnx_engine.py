"""The `onnx` engine: int8 graphs on ONNX Runtime, for the CPU. Nothing here imports torch."""

from pathlib import Path
from typing import Any

import numpy as np
from onnxruntime import InferenceSession, SessionOptions

from renewnat.config.models import Architecture, Device
from renewnat.decoding.engine import Encoded, Engine, Ids, Mask, Prediction
from renewnat.errors import RenewNATError
from renewnat.text.model_folder import EMBEDDING_FILE, ModelConfig, graph_files


class OnnxEngine:
    def __init__(self, folder: Path, architecture: Architecture, threads: int | None) -> None:
        self.architecture = architecture
        options = SessionOptions()
        options.intra_op_num_threads = threads or 0  # 0: all cores
        # Each graph has its own threads. Left spinning, they would slow the next graph's.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        self.graphs = {
            name: InferenceSession(folder / file, options, providers=["CPUExecutionProvider"])
            for name, file in graph_files(architecture).items()
        }

    def encode(self, source: Ids, words: Ids | None) -> tuple[Encoded, Ids]:
        memory, lengths = self._run("encode", source=source)
        return Encoded(source, memory, words), lengths

    def draft(self, encoded: Encoded, valid: Mask) -> Prediction:
        return self._predict("draft", encoded, valid=valid, places=np.flatnonzero(valid))

    def fill(self, encoded: Encoded, tokens: Ids, wanted: Mask) -> Prediction:
        return self._predict("fill", encoded, tokens=tokens, places=np.flatnonzero(wanted))

    def _predict(self, step: str, encoded: Encoded, **inputs: Any) -> Prediction:
        states, *blank = self._run(step, source=encoded.source, memory=encoded.memory, **inputs)
        if encoded.words is None:
            return Prediction(*self._run("predict", states=states), *blank)
        return Prediction(*self._run("predict_among", states=states, words=encoded.words), *blank)

    def _run(self, graph: str, **inputs: Any) -> list[Any]:
        return self.graphs[graph].run(None, inputs)


def open_engine(folder: Path, config: ModelConfig, device: Device, threads: int | None) -> Engine:
    if device == "cuda":
        raise RenewNATError("The onnx engine runs on the CPU. For a GPU, use the torch engine.")
    config.verify(folder, EMBEDDING_FILE, *graph_files(config.architecture).values())
    return OnnxEngine(folder, config.architecture, threads)
