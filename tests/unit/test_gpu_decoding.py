"""The torch engine on the simulated GPU: its calls, its precision, and values that overflow."""

from copy import deepcopy
from unittest.mock import patch

import numpy as np
import pytest
import torch
from helpers import AUTHORS, BASE_MODELS, ROOT, make_model, nat_run, study_with
from torch.nn import functional

from renewnat.errors import NotFiniteError
from renewnat.model.devices import for_inference
from renewnat.model.renewnat import build
from renewnat.model.torch_engine import TorchEngine
from renewnat.runtime.algorithm import decode

pytestmark = pytest.mark.simulated_gpu

SENTENCE, SHORTER = [7, 8, 9, 10, 11], [12, 13]


def engine_on(device, model):
    return TorchEngine(for_inference(deepcopy(model).eval(), torch.device(device)))


def test_one_sentence_of_the_papers_model_takes_at_most_200_calls_and_no_mask(cuda):
    run = study_with(ROOT / "configs/paper.yaml").named["wmt14.en-de.glat-renewnat.N6-K2.seed1"]
    run = run.but(network=run.network.but(width=16, feed_forward=32))
    engine = engine_on("cuda", build(run.architecture(1001)))
    cuda.calls.clear()
    cuda.waits.clear()
    attend = functional.scaled_dot_product_attention
    with patch.object(functional, "scaled_dot_product_attention", wraps=attend) as attention:
        decode(engine, [SENTENCE], run.decoding(alpha=0.7))
    assert cuda.calls.total() <= 200, cuda.calls
    assert cuda.waits.total() == 3
    assert [call.kwargs["attn_mask"] for call in attention.call_args_list] == [None] * 18


@pytest.mark.simulated_gpu(card="T4")
@pytest.mark.parametrize("sources", [[SENTENCE], [SENTENCE, SHORTER]], ids=["alone", "padded"])
@pytest.mark.parametrize(
    ("base_model", "network"), [("glat", AUTHORS), *((name, {}) for name in BASE_MODELS)]
)
def test_a_gpu_without_bfloat16_decodes_in_fp32_as_the_cpu_does(cuda, base_model, network, sources):
    model, decoding = make_model(base_model, **network), nat_run(base_model).decoding(alpha=0.9)
    expected = decode(engine_on("cpu", model), sources, decoding).final
    found = decode(engine_on("cuda", model), sources, decoding).final
    assert found.sentences() == expected.sentences()
    np.testing.assert_allclose(found.confidence, expected.confidence, rtol=1e-4)


def beyond_fp16():
    """It translates as before: one layer computes large values, and the next scales them back."""
    model = make_model(**AUTHORS)
    inner, _, outer = model.encoder[0].feed_forward
    inner.weight.data *= 2**20
    outer.weight.data /= 2**20
    return model


@pytest.mark.parametrize(
    "precision",
    [torch.bfloat16, pytest.param(torch.float32, marks=pytest.mark.simulated_gpu(card="T4"))],
    ids=["A100", "T4"],
)
def test_a_model_that_overflows_fp16_is_decoded_in_a_precision_that_holds_it(cuda, precision):
    model, decoding = beyond_fp16(), nat_run().decoding(alpha=0)
    engine = engine_on("cuda", model)
    assert engine.model.embedding.weight.dtype == precision
    expected = decode(engine_on("cpu", model), [SENTENCE], decoding).final
    assert decode(engine, [SENTENCE], decoding).final.sentences() == expected.sentences()


def test_an_overflow_is_an_error(cuda):
    engine = TorchEngine(beyond_fp16().eval().to("cuda", torch.float16))
    with pytest.raises(NotFiniteError, match="not finite"):
        decode(engine, [SENTENCE], nat_run().decoding())


@pytest.mark.parametrize("device", ["cpu", "cuda"])
@pytest.mark.parametrize("layers", ["encoder", "draft_layers", "renew_layers"])
def test_a_nan_in_any_part_of_the_network_is_an_error(cuda, device, layers):
    model = make_model()
    getattr(model, layers)[0].feed_forward[0].bias.data[0] = torch.nan
    with pytest.raises(NotFiniteError):
        decode(engine_on(device, model), [SENTENCE], nat_run().decoding(alpha=1))
