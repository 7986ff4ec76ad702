"""Mistakes of device, found without a GPU.

The model and its inputs are on the CPU, while the default device is `meta`. So a tensor that is
made without naming a device lands in the wrong place, as it would beside a model on a GPU.
"""

from collections import Counter
from functools import partial
from typing import get_args

import numpy as np
import pytest
import torch
from helpers import BASE_MODELS, COPIES, DRAFTING, STRATEGIES, make_model, nat_run, random_batch
from torch.overrides import TorchFunctionMode

from renewnat.config.models import Training
from renewnat.model.copy import ScaledAttentionCopy, Sources
from renewnat.model.devices import in_bfloat16
from renewnat.model.losses import word_loss
from renewnat.model.objectives import losses
from renewnat.model.renewnat import build
from renewnat.model.torch_engine import TorchEngine
from renewnat.runtime.algorithm import decode
from renewnat.stages.train.adam import FairseqAdam
from renewnat.stages.train.muon import Muon

SOURCES = [[7, 8, 9, 10], [11, 12]]
OPTIMIZERS = {
    "adamw": lambda parameters: torch.optim.AdamW(parameters, fused=True),
    "fairseq_adam": lambda parameters: FairseqAdam(parameters, fused=True),
    "muon": lambda each: Muon([p for p in each if p.ndim == 2], [p for p in each if p.ndim < 2]),
}


def train_beside_meta(model, training, optimizer="adamw"):
    pairs, optimizer = (
        (random_batch(5, 3), random_batch(4, 6)),
        OPTIMIZERS[optimizer]([*model.parameters()]),
    )
    with torch.device("meta"):
        loss = sum(losses(model, *pairs, training, 0).values())
        loss.backward()
        optimizer.step()
    assert loss.isfinite() and all(each.isfinite().all() for each in model.parameters())


@pytest.mark.parametrize("copy", COPIES)
@pytest.mark.parametrize("optimizer", get_args(Training.model_fields["optimizer"].annotation))
@pytest.mark.parametrize("base_model", BASE_MODELS)
def test_training_stays_on_the_models_device(base_model, optimizer, copy):
    model = make_model(base_model, copy_function=copy, dropout=0.1)
    train_beside_meta(model, nat_run(base_model).training, optimizer)


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("base_model", DRAFTING)
def test_training_with_any_strategy_stays_on_the_models_device(base_model, strategy):
    train_beside_meta(make_model(base_model), nat_run(base_model).training.but(strategy=strategy))


def test_the_loss_on_bigrams_stays_on_the_models_device():
    run = nat_run("ctc").but(settings={"loss": "bigrams"})
    train_beside_meta(build(run.architecture(40)), run.training)


def test_the_check_finds_a_tensor_that_is_made_without_a_device():
    model = make_model()
    model.between_layers = lambda _, states: (states + torch.ones(16), [])
    with pytest.raises(RuntimeError, match="meta"):
        train_beside_meta(model, nat_run().training)


class Trips(TorchFunctionMode):
    """Counts the calls that would cross between the host and a GPU."""

    def __init__(self):
        super().__init__()
        self.counts = Counter()

    def __torch_function__(self, function, _, arguments=(), options=None):
        name = function.__name__
        indexed = name == "__getitem__" and arguments[1]
        if (
            (name == "to" and isinstance(arguments[1], torch.device))
            or name in ("tensor", "as_tensor")
            or isinstance(indexed, np.ndarray | list)
        ):
            self.counts["there"] += 1
        waits = ("numpy", "cpu", "item", "tolist", "nonzero", "__bool__", "__int__", "__index__")
        if name in waits or getattr(indexed, "dtype", None) is torch.bool:
            self.counts["back"] += 1
        return function(*arguments, **options or {})


@pytest.mark.parametrize("words", [None, np.arange(10, 30)], ids=["all", "shortlist"])
@pytest.mark.parametrize("base_model", BASE_MODELS)
def test_the_torch_engine_stays_on_its_device_and_makes_one_round_trip_a_step(base_model, words):
    model = make_model(base_model).eval()
    search = {"blank_penalty": 50} if base_model == "ctc" else {}  # an empty draft needs no renewal
    decoding = nat_run(base_model).decoding(alpha=1).but(passes=1, search=search)
    translate = partial(decode, TorchEngine(model), SOURCES, decoding, words)
    expected = translate().final.sentences()
    with torch.device("meta"), Trips() as trips:
        assert translate().final.sentences() == expected
    steps = 2 + model.architecture.method.drafts
    assert trips.counts == {"there": steps, "back": steps}


@pytest.mark.parametrize("base_model", BASE_MODELS)
def test_bfloat16_gives_nearly_the_loss_of_fp32_and_a_gradient_to_every_weight(base_model):
    model, pairs = make_model(base_model), (random_batch(7, 4), random_batch(5, 8))

    def loss():
        torch.manual_seed(0)
        return sum(losses(model, *pairs, nat_run(base_model).training, 0).values())

    exact = loss().item()
    with in_bfloat16(torch.device("cpu")):
        rounded = loss()
    rounded.backward()
    assert exact != rounded.item() == pytest.approx(exact, rel=0.05)
    assert all(each.grad.dtype == torch.float32 and each.grad.any() for each in model.parameters())


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("base_model", ["vanilla", "glat", "glat_dslp", "cmlm", "dat"])
def test_off_the_cpu_the_losses_never_wait_for_the_device(base_model, strategy):
    """On `meta` there are no values to wait for, so any such step would fail."""
    model = make_model(base_model).to("meta")
    pairs = random_batch(5, 3).to("meta"), random_batch(4, 6).to("meta")
    training = nat_run(base_model).training.but(strategy=strategy)
    with Trips() as trips:
        assert sum(losses(model, *pairs, training, 0).values()).requires_grad
    assert trips.counts["back"] == 0


@pytest.mark.parametrize("weighed", [False, True])
def test_the_loss_that_does_not_wait_equals_the_cpus(weighed):
    class Elsewhere(torch.Tensor):
        is_cpu = False

    model, target, states = make_model(), random_batch(4, 6), torch.randn(2, 6, 16)
    counted = torch.rand(2, 6) > 0.4
    counted = counted * torch.rand(2, 6) if weighed else counted
    dense = word_loss(model, states.as_subclass(Elsewhere), target, counted, 0.1)
    assert dense.item() == pytest.approx(word_loss(model, states, target, counted, 0.1).item())


def test_the_scaled_attention_copy_stays_finite_in_fp16_where_its_scores_do():
    copy, valid = ScaledAttentionCopy(64).half(), torch.ones(1, 2, dtype=torch.bool)
    torch.nn.init.eye_(copy.query.weight)
    large = torch.full(
        (2, 64), 40, dtype=torch.float16
    )  # 64 x 40 x 40 overflows, and an eighth not
    assert copy(Sources(large[None], 0 * large, valid), large, valid).isfinite().all()
