"""How long a training takes on this machine, from a few steps of one layer of its size."""

from contextlib import nullcontext
from functools import cache
from time import perf_counter

import torch

from renewnat import layout
from renewnat.config.models import NatNetwork, Network
from renewnat.config.runs import Run
from renewnat.config.workflow import Config
from renewnat.files import read_json
from renewnat.model.devices import choose_device, computes_bfloat16, in_bfloat16
from renewnat.training.checkpoints import PROGRESS_FILE

LENGTH = 20  # of the probe's sentences
OVERHEAD = 1.5  # the loss, the optimizer and validation, beside the layers


def seconds_an_update(run: Run, vocabulary_size: int, config: Config) -> float:
    """On one core or one GPU. A run that has started tells its own."""
    if (progress := layout.RunFiles(run.id).checkpoints / PROGRESS_FILE).exists():
        return read_json(progress)["seconds_per_update"]
    network, stretch = run.network, 1.0
    if isinstance(network, NatNetwork):
        stretch = run.architecture(vocabulary_size).own.longest_draft(network, LENGTH) / LENGTH
    plain = Network(**network.model_dump(include=set(Network.model_fields)))
    encoder = (
        network.encoder_layers * (4 * network.width + 2 * network.feed_forward) * network.width
    )
    weights = encoder + stretch * (plain.parameters(vocabulary_size) - encoder)
    shape = network.width, network.heads, network.feed_forward
    device = choose_device("cpu" if config.device == "cpu" else "auto")  # a login node has no GPU
    speed = _weights_a_second(*shape, device, config.bfloat16)
    return OVERHEAD * run.training.batch_tokens * weights / speed


@cache
def _weights_a_second(
    width: int, heads: int, feed_forward: int, device: torch.device, bfloat16: bool
) -> float:
    """Weights times tokens, forwards and backwards."""
    torch.set_num_threads(1)
    on_gpu = device.type == "cuda"
    kind = torch.float16 if on_gpu else torch.float32
    layer = torch.nn.TransformerEncoderLayer(width, heads, feed_forward, 0, batch_first=True)
    layer = layer.to(device, kind)
    states = torch.randn(400 if on_gpu else 32, LENGTH, width, device=device, dtype=kind)
    precision = in_bfloat16 if bfloat16 and computes_bfloat16(device) else nullcontext

    def step() -> float:
        start = perf_counter()
        with precision():
            layer(states).sum().backward()
        states.sum().item()  # waits for a GPU
        return perf_counter() - start

    weights = sum(each.numel() for each in layer.parameters())
    return weights * len(states) * LENGTH / min(step() for _ in range(4))
