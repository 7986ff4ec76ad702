"""Writing the onnx engine's graphs."""

import warnings
from io import BytesIO
from pathlib import Path
from typing import Any

import onnx
import torch
from onnx.external_data_helper import set_external_data
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor, nn

from renewnat.config.runs import Run
from renewnat.export.fusing import fuse, standardize
from renewnat.export.projection import projection_graphs
from renewnat.model import steps
from renewnat.model.renewnat import RenewNAT
from renewnat.model.weights import trained_model
from renewnat.runtime.model_folder import EMBEDDING_FILE, graph_files
from renewnat.text.vocabulary import FIRST_WORD, MASK

AXES = {  # those that vary
    "source": ["sources", "S"],
    "memory": ["sources", "S"],
    "valid": ["batch", "T"],
    "tokens": ["batch", "T"],
    "places": ["places"],
}


class Step(nn.Module):
    def __init__(self, model: RenewNAT, step: str) -> None:
        super().__init__()
        self.model, self.step = model, getattr(steps, step)

    def forward(self, *inputs: Tensor) -> Any:
        return self.step(self.model, *inputs)


def trace(model: RenewNAT, step: str) -> onnx.ModelProto:
    source, places = torch.full((2, 3), FIRST_WORD), torch.arange(5)
    encoded = {"source": source, "memory": torch.zeros(2, 3, model.network.width)}
    examples = {
        "encode": {"source": source},
        "draft": encoded | {"valid": torch.full((4, 5), True), "places": places},
        "renew": encoded | {"tokens": torch.full((4, 5), MASK), "places": places},
    }[step]
    graph = BytesIO()
    with warnings.catch_warnings(category=DeprecationWarning, action="ignore"):
        torch.onnx.export(
            Step(model, step).eval(),
            tuple(examples.values()),
            graph,  # type: ignore[arg-type]
            input_names=list(examples),
            dynamic_axes={key: dict(enumerate(AXES[key])) for key in examples},
            opset_version=18,
            dynamo=False,  # the tracer is many times quicker than its successor
        )
    return onnx.load_from_string(graph.getvalue())


def quantized(graph: onnx.ModelProto, embedding: bytes, scratch: Path) -> onnx.ModelProto:
    """The graphs share one file of embeddings, which the engine holds once."""
    quantize_dynamic(
        graph,
        scratch,
        op_types_to_quantize=["MatMul"],
        weight_type=QuantType.QInt8,
        per_channel=True,
        reduce_range=True,  # with all 8 bits, the products saturate on AVX2
        extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
    )
    graph = standardize(onnx.load(scratch))
    for tensor in graph.graph.initializer:
        if tensor.raw_data == embedding:
            set_external_data(tensor, EMBEDDING_FILE, 0, len(embedding))
            tensor.ClearField("raw_data")
    return graph


def write_graphs(model: RenewNAT, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    embedding = model.embedding.weight.numpy(force=True)
    (folder / EMBEDDING_FILE).write_bytes(embedding.tobytes())
    fused, written = fuse(model), projection_graphs(embedding)
    for name, file in graph_files(model.architecture).items():
        graph = written.get(name) or quantized(
            trace(fused, name), embedding.tobytes(), folder / file
        )
        (folder / file).write_bytes(graph.SerializeToString())


def export(run: Run, weights: Path, subwords: Path, output: Path) -> None:
    write_graphs(trained_model(run, weights, subwords), output)
