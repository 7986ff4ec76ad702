"""The onnx engine's vocabulary projection (Eq. 6 and 9), written out as graphs.

It is a third of all the arithmetic, and tracing would leave it slow in two places: the search for
the best word, and the choice of a shortlist's rows from int8 weights.
"""

from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx.numpy_helper import from_array

from renewnat.text.vocabulary import FIRST_WORD

BLOCK = 128
HEADER = '<ir_version: 9, opset_import: ["": 18, "com.microsoft": 1]>'

# ReduceMax is vectorized and ArgMax is not, so the best block is found before the best word in it.
PREDICT = """
predict (float[n, width] states)
=> (int64[n] tokens, float[n] confidence, float[n, k] probabilities) {
    logits = com.microsoft.DynamicQuantizeMatMul(states, weights, scales, , barred)
    probabilities = Softmax(logits)
    blocks = Reshape(probabilities, in_blocks)
    peaks = ReduceMax<keepdims = 0>(blocks, last)
    confidence = ReduceMax<keepdims = 0>(peaks, last)
    block = ArgMax<axis = 1>(peaks)
    chosen = GatherND<batch_dims = 1>(blocks, block)
    within = ArgMax<axis = 1>(chosen)
    start = Mul(block, block_size)
    column = Add(start, within)
    tokens = Squeeze(column, last)
}"""

PREDICT_AMONG = """
predict_among (float[n, width] states, int64[k] words)
=> (int64[n] tokens, float[n] confidence, float[n, k] probabilities) {
    rows = Gather(weights, words)
    columns = Transpose(rows)
    their_scales = Gather(scales, words)
    logits = com.microsoft.DynamicQuantizeMatMul(states, columns, their_scales)
    probabilities = Softmax(logits)
    confidence = ReduceMax<keepdims = 0>(probabilities, last)
    column = ArgMax<axis = 1, keepdims = 0>(probabilities)
    tokens = Gather(words, column)
}"""


def projection_graphs(embedding: NDArray[np.float32]) -> dict[str, onnx.ModelProto]:
    padded = np.pad(embedding, [(0, -len(embedding) % BLOCK), (0, 0)])
    scales = np.abs(padded).max(1).clip(min=1e-9) / 63  # 7 bits, like all other weights
    weights = np.rint(padded / scales[:, None]).astype(np.int8)
    ids = np.arange(len(padded))
    barred = np.where((ids < FIRST_WORD) | (ids >= len(embedding)), -1e4, 0).astype(np.float32)
    blocks = {"in_blocks": [0, -1, BLOCK], "block_size": BLOCK}
    return {
        "predict": _graph(PREDICT, weights=weights.T, scales=scales, barred=barred, **blocks),
        "predict_among": _graph(PREDICT_AMONG, weights=weights, scales=scales),
    }


def _graph(text: str, **constants: Any) -> onnx.ModelProto:
    model = onnx.parser.parse_model(HEADER + text)
    for name, value in (constants | {"last": [-1]}).items():
        model.graph.initializer.append(from_array(np.asarray(value), name))
    return model
