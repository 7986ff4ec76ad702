"""Choosing the device for torch, and naming it."""

import platform
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import TypeVar

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from renewnat.config.models import Device
from renewnat.errors import NO_GPU, RenewNATError
from renewnat.model.layers import DecoderLayer, EncoderLayer

Model = TypeVar("Model", bound=torch.nn.Module)


def choose_device(device: Device) -> torch.device:
    if device == "cuda" and not torch.cuda.is_available():
        raise RenewNATError(NO_GPU)
    return torch.device("cuda" if device != "cpu" and torch.cuda.is_available() else "cpu")


def avoid_cudnn_attention() -> None:
    """torch prefers it on H100. It plans anew for each shape, and sentences have many."""
    torch.backends.cuda.enable_cudnn_sdp(False)


def computes_bfloat16(device: torch.device) -> bool:
    """Whether it has instructions for that. Others would emulate it, slowly."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return "avx512_bf16" in _cpuinfo()


@contextmanager
def in_bfloat16(device: torch.device) -> Iterator[None]:
    """Mixed precision. On a CPU, fused attention is then four times as slow as plain."""
    attention: AbstractContextManager[None] = nullcontext()
    if device.type == "cpu":
        torch.backends.cuda.allow_fp16_bf16_reduction_math_sdp(True)  # the CPU reads it too
        attention = sdpa_kernel(SDPBackend.MATH)
    # Weights that a glance has cast, and cached, would get no gradient.
    with torch.autocast(device.type, torch.bfloat16, cache_enabled=False), attention:
        yield


def for_inference(model: Model, device: torch.device) -> Model:
    """In bfloat16 on a GPU that computes it, and else in fp32.

    Never in fp16, whose range does not hold a model that was trained in either of those.
    """
    if device.type != "cuda":
        return model.to(device, torch.float32)
    avoid_cudnn_attention()
    for module in model.modules():
        if isinstance(module, EncoderLayer | DecoderLayer):
            module.self_attention.join_projections()  # a GPU is quicker than the calls to it
    return model.to(device, torch.bfloat16 if computes_bfloat16(device) else torch.float32)


def describe_hardware(device: torch.device, threads: int) -> str:
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    model = re.search(r"model name\s*: (.*)", _cpuinfo())
    return f"{model[1] if model else platform.machine()} CPU, threads: {threads}"


def _cpuinfo() -> str:
    file = Path("/proc/cpuinfo")
    return file.read_text() if file.exists() else ""
