"""Writing the onnx engine's graphs."""

import warnings
from io import BytesIO
from pathlib import Path
from typing import Any

import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor, nn

from renewnat.decoding.torch_engine import load_model
from renewnat.model import steps
from renewnat.model.renewnat import RenewNAT
from renewnat.study.runs import Run
from renewnat.text import model_folder
from renewnat.text.segmenter import vocabulary_hash
from renewnat.text.vocabulary import FIRST_WORD, MASK, Vocabulary


class Step(nn.Module):
    def __init__(self, model: RenewNAT, step: str) -> None:
        super().__init__()
        self.model = model
        self.step = getattr(steps, step)

    def forward(self, *inputs: Tensor) -> Any:
        return self.step(self.model, *inputs)


def trace(model: RenewNAT, step: str) -> onnx.ModelProto:
    source, everywhere = torch.full((2, 3), FIRST_WORD), torch.full((2, 4), True)
    encoded = {"source": source, "memory": torch.zeros(2, 3, model.network.width)}
    examples = {
        "encode": {"source": source},
        "draft": encoded | {"valid": everywhere},
        "fill": encoded | {"tokens": torch.full((2, 4), MASK), "wanted": everywhere},
    }[step]
    graph = BytesIO()
    with warnings.catch_warnings(category=DeprecationWarning, action="ignore"):
        torch.onnx.export(
            Step(model, step).eval(),
            tuple(examples.values()),
            graph,  # type: ignore[arg-type]
            input_names=list(examples),
            dynamic_axes={
                name: {0: "batch", 1: "S" if name in encoded else "T"} for name in examples
            },
            opset_version=18,
            dynamo=False,  # the tracer is many times quicker than its successor
        )
    return onnx.load_from_string(graph.getvalue())


def export(run: Run, weights: Path, subwords: Path, output: Path) -> None:
    architecture = run.architecture(len(Vocabulary.load(subwords)))
    model = load_model(architecture, weights)
    output.mkdir(parents=True, exist_ok=True)
    for step, name in model_folder.graph_files(architecture).items():
        graph = trace(model, step)
        onnx.helper.set_model_props(graph, {"vocabulary_hash": vocabulary_hash(subwords)})
        quantize_dynamic(
            graph,
            output / name,
            op_types_to_quantize=["MatMul"],
            weight_type=QuantType.QInt8,
            per_channel=True,
            reduce_range=True,  # with all 8 bits, the products saturate on AVX2
        )
