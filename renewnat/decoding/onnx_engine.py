"""The `onnx` engine: int8 graphs on ONNX Runtime, for the CPU. Nothing here imports torch."""

from pathlib import Path

from onnxruntime import InferenceSession, SessionOptions

from renewnat.config.models import Device
from renewnat.decoding.engine import Encoded, Engine, Ids, Mask, Probabilities
from renewnat.errors import RenewNATError
from renewnat.text.model_folder import ModelConfig, graph_files


class OnnxEngine:
    def __init__(self, graphs: dict[str, InferenceSession], max_length: int) -> None:
        self.graphs = graphs
        self.max_length = max_length

    def encode(self, source: Ids) -> tuple[Encoded, Ids]:
        memory, offsets = self.graphs["encode"].run(None, {"source": source})
        return Encoded(source, memory), offsets

    def draft(self, encoded: Encoded, valid: Mask) -> tuple[Ids, Probabilities]:
        return self.graphs["draft"].run(None, {**encoded._asdict(), "valid": valid})

    def fill(self, encoded: Encoded, tokens: Ids, wanted: Mask) -> tuple[Ids, Probabilities]:
        return self.graphs["fill"].run(
            None, {**encoded._asdict(), "tokens": tokens, "wanted": wanted}
        )


def open_engine(folder: Path, config: ModelConfig, device: Device, threads: int | None) -> Engine:
    if device == "cuda":
        raise RenewNATError("The onnx engine runs on the CPU. For a GPU, use the torch engine.")
    options = SessionOptions()
    options.intra_op_num_threads = threads or 0  # 0: all cores
    # Each graph has its own threads. Left spinning, they would slow the next graph's.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    graphs = {}
    for step, name in graph_files(config.architecture).items():
        file = folder / name
        try:
            graphs[step] = InferenceSession(file, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's exceptions share no narrower base class
            raise RenewNATError(f"{file} is missing or damaged.") from error
        config.check_weights(file, graphs[step].get_modelmeta().custom_metadata_map)
    return OnnxEngine(graphs, config.architecture.max_length)
