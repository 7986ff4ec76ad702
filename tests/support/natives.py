"""Random networks of any form, on the native engine."""

import os
from unittest.mock import patch

import numpy as np
import torch
from helpers import COPIES, DRAFTING, forms_of, nat_run
from hypothesis import strategies as st

from renewnat.model.renewnat import build
from renewnat.runtime.machine import Machine
from renewnat.runtime.native_engine import KERNELS_VARIABLE, NativeEngine, compiled
from renewnat.text.vocabulary import FIRST_WORD

EVERY_KERNEL = list(compiled.usable_kernels)
SIZE = 47  # of the vocabulary


def random_model(base_model, seed=0, size=SIZE, **network):
    """Biases and gains too, which start as zeros and ones."""
    torch.manual_seed(seed)
    model = build(nat_run(base_model, **network).architecture(size)).eval()
    with torch.no_grad():
        for name, weight in model.named_parameters():
            if weight.ndim == 1 or "joins" in name:
                weight += 0.1 * torch.randn_like(weight)
    return model.requires_grad_(False)


def weights_of(model):
    return {name: tensor.numpy().copy() for name, tensor in model.state_dict().items()}


def native(model, kernels=EVERY_KERNEL[0], weights=None, **machine):
    with patch.dict(os.environ, {KERNELS_VARIABLE: kernels}):
        return NativeEngine(model.architecture, weights or weights_of(model), Machine(**machine))


def sentences(lengths, seed=0, size=SIZE):
    random = np.random.default_rng(seed)
    return [random.integers(FIRST_WORD, size, length).tolist() for length in lengths]


@st.composite
def networks(draw, base_model):
    heads = draw(st.integers(1, 4))
    network = {
        "heads": heads,
        "width": heads * draw(st.sampled_from([13, 16, 23, 35])),
        "feed_forward": draw(st.sampled_from([7, 64, 75])),
        "decoder_layers": 3,
        "norm": draw(st.sampled_from(["pre", "post"])),
        "form": draw(st.sampled_from(forms_of(base_model))),
        "copy_function": draw(st.sampled_from(COPIES)),
        "copy_temperature": draw(st.sampled_from([0.01, 0.3, 5])),
        "positions_every_layer": draw(st.booleans()),
        "starting_positions": "random",
    }
    if base_model in DRAFTING:
        network["renew_layers"] = draw(st.integers(0, 2))
    return network
