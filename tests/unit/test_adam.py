import pytest
import torch

from renewnat.stages.train.adam import FairseqAdam

SETTINGS = {"lr": 0.1, "betas": (0.9, 0.98), "eps": 1e-6, "weight_decay": 0.01}


def by_fairseqs_formula(weight, gradients):
    (first, second), mean, square = SETTINGS["betas"], 0, 0
    for step, gradient in enumerate(gradients, start=1):
        mean = first * mean + (1 - first) * gradient
        square = second * square + (1 - second) * gradient**2
        size = SETTINGS["lr"] * (1 - second**step) ** 0.5 / (1 - first**step)
        weight *= 1 - SETTINGS["lr"] * SETTINGS["weight_decay"]
        weight -= size * mean / (square**0.5 + SETTINGS["eps"])
    return weight


def test_adam_adds_epsilon_before_the_bias_correction_also_after_resuming():
    weight, gradients, state = torch.ones(1), [1e-5, -3e-6, 2e-5, 1e-6], None
    for gradient in gradients:
        optimizer = FairseqAdam([weight], fused=True, **SETTINGS)
        if state:
            optimizer.load_state_dict(state)
        weight.grad = torch.tensor([gradient])
        optimizer.step()
        state = optimizer.state_dict()
    assert weight.item() == pytest.approx(by_fairseqs_formula(1.0, gradients), abs=1e-6)
