"""The simulated GPU refuses what CUDA refuses, and counts what it should."""

import pytest
import torch

pytestmark = pytest.mark.simulated_gpu


@pytest.mark.parametrize(
    "mistake",
    [
        lambda there: there + torch.ones(2),
        lambda there: there + there.to("cuda:1"),
        lambda there: torch.ones(2)[there.long()],
        lambda there: torch.tensor(0.0).add_(there.sum()),
        lambda there: torch.stack([there.sum(), torch.tensor(0.0)]),
        lambda there: torch.nn.Linear(2, 2)(there),
    ],
)
def test_tensors_of_two_devices_do_not_mix(cuda, mistake):
    with pytest.raises(RuntimeError, match="same device"):
        mistake(torch.ones(2, device="cuda"))


def test_numpy_gets_no_tensor_of_the_gpu(cuda):
    with pytest.raises(TypeError, match="cuda:0"):
        torch.ones(2).cuda().numpy()


def test_results_and_gradients_stay_on_the_gpu(cuda):
    layer = torch.nn.Linear(2, 2).to("cuda")
    result = layer(torch.ones(2, device="cuda")) * torch.tensor(2.0)
    result.sum().backward()
    assert result.is_cuda and layer.bias.grad.is_cuda and not result.cpu().is_cuda
    assert layer.bias.grad.tolist() == [2, 2]


@pytest.mark.parametrize(
    ("step", "calls", "waits"),
    [
        (lambda there: there[None].expand(3, -1).T, 0, 0),
        (lambda there: (there + 1).exp_(), 2, 0),
        (lambda there: bool(there.sum() > 0), 3, 1),
        (lambda there: there[there > 0], 2, 1),
        (lambda there: there.cpu(), 1, 1),
        (lambda there: torch.tensor(1, device=there.device), 1, 1),
        (lambda there: torch.ones(2).to(there.device, non_blocking=True), 1, 0),
    ],
)
def test_calls_and_waits_are_counted(cuda, step, calls, waits):
    there = torch.ones(2, device="cuda")
    cuda.calls.clear()
    step(there)
    assert (cuda.calls.total(), cuda.waits.total()) == (calls, waits)
